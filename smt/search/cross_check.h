/* Inside smt/: a query that Z3 has answered is saved for other solvers, or put to cvc5. */
#pragma once

#include "smt/solver/solver.h"

/* Does what the options ask. Fails if the file cannot be written, or unless cvc5 confirms a definite answer.
 */
bool cross_check(const solver_options *options, term formula, answer by_z3, GError **error);
