/* Taking apart values that conditions choose. */
#pragma once

#include "smt/term/term.h"

enum { CHOICE_VALUES = 3 };

/* What some terms are together, wherever `when` holds. Unused places are NULL. */
typedef struct {
    term when;
    term values[CHOICE_VALUES];
} value_choice;
typedef LIST(value_choice) choice_list;

/* The cases of `whole` in which no value is chosen any more. If they are too many, `whole` is the only one.
 */
choice_list choices_of(arena *pool, value_choice whole);
