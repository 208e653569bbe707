/* The ways to break an obligation that both builds break, compared. */
#pragma once

#include "review/match.h"

/* Adds a <loss> for each finding that only the new build has, or that it has with more frames or machines. */
void violations_compare(node *review, const matching *all, const solver_options *solving);
