/* A split into cases for a word that is compared with constants, as an interrupted RIP is. Z3 would add and
 * compare it bit by bit. */
#pragma once

#include "smt/term/term.h"

/* True only if the formula folds to false in every interval that those comparisons leave of one variable. It
 * adds no term to the formula's store. */
bool intervals_rule_out(term formula);
