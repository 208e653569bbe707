/* The instructions that a counterexample or witness runs, with those marked that decide its fate. */
#pragma once

#include "check/obligations/violation.h"

void listing_record(node *example, const trial *run, const ending *end, const breach *broken, model *values);
