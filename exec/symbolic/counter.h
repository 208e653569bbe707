/* Inside the executor: a loop's words that move by a constant, written over the number of the pass. That
 * keeps them in step with each other, and lets the loop's own test bound them. */
#pragma once

#include "exec/memory/state.h"

typedef struct counter counter;

/* `again` is what one pass made of `first`. NULL if nothing moved by a constant. */
counter *counter_new(address_space *space, const state *first, const state *again);
/* Makes `head`, a copy of `first`, stand for the passes from 0 to `last`; or for any, if that is NULL. */
void counter_apply(counter *passes, state *head, term last);
/* Appends guesses at the last pass, from the condition of a branch in a pass that has no bound. */
void counter_guess_last(const counter *passes, term condition, term_list *guesses);
/* True if `again` is shown to be the next pass, and within the bound. Its moving words are then set back, so
 * that widening leaves them alone. */
bool counter_holds(const counter *passes, const state *head, state *again);
