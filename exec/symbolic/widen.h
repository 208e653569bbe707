/* Finding a state that covers every pass through a loop. */
#pragma once

#include "exec/memory/state.h"

typedef struct widening widening;

widening *widening_new(address_space *space);
/* `again` is what one pass made of `head`. Returns false if `head` covers it; otherwise puts variables in
 * `head` where the two differ. Words that change alike get the same variable, so they stay equal. */
bool widen(widening *loop, state *head, const state *again);
