/* Hands a solver what lies outside the trusted core: guessed models, saved queries and cvc5. */
#pragma once

#include "smt/solver/solver.h"

/* Sets the hooks. Fails if the options ask for a folder that cannot be made, or for cvc5 and it is missing.
 */
bool solver_options_prepare(solver_options *options, GError **error);
