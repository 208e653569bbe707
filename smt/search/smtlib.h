/* A query as standard SMT-LIB, for any other solver to decide. */
#pragma once

#include "smt/term/term.h"

/* A QF_BV script, from set-logic to check-sat, that asks whether the formula can hold. It depends on the
 * formula's shape and names alone, not on what else the store holds. The caller frees it. */
char *smtlib_script(term formula);
