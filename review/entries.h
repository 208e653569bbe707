/* What matched entries promise beside their verdicts, compared. */
#pragma once

#include "review/match.h"

/* Adds a <loss> for each entry that is no longer checked, no longer returns, has lost its fast exit, has a
 * new clobber or is given another frame. */
void entries_compare(node *review, const matching *all);
