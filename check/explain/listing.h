/* The instructions that a counterexample or witness runs, with those marked that decide its mutant result. */
#pragma once

#include "check/obligations/violation.h"
#include "result/tree/node.h"

void listing_record(node *example, const segment *seg, const exit_state *end, const violation *broken,
                    model *values);
