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

/* True if the truth value, written as a tree, has at most so many decisions. */
bool condition_is_small(term truth, unsigned decisions);
/* The cases of `whole` in which no value is chosen any more. If they are too many, `whole` is the only one.
 */
choice_list choices_of(arena *pool, value_choice whole);
/* The same for a pointer. Most that are involved have too many cases, so it is not tried. */
choice_list choices_of_pointer(arena *pool, term when, term pointer);
