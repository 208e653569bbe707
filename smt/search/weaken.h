/* A weaker formula, which many questions may share. Not trusted: the solver checks the implication. */
#pragma once

#include "smt/term/term.h"

/* The formula without a long row of tests that bear on nothing else in it, such as those by which a path was
 * picked from many; or the formula itself. */
term weaken(term formula);
