/* Inside smt/: a query that Z3 has answered is saved for other solvers, or put to cvc5. */
#pragma once

#include "smt/solver/solver.h"

/* Makes the folder and finds cvc5, as the options ask, so that neither fails halfway through a run. */
bool cross_check_prepare(const solver_options *options, GError **error);
/* Does what the options ask. Fails if the file cannot be written, or unless cvc5 confirms a definite answer.
 */
bool cross_check(const solver_options *options, term formula, answer by_z3, GError **error);
