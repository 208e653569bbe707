/* The entries' own obligations, compared. */
#pragma once

#include "review/match.h"

/* Adds a <change> for each verdict that moved, and a <shared> for each fault that stayed. */
void entry_verdicts_compare(node *review, const matching *all);
