/* Loads, stores, and what interrupts and callees leave of memory. */
#pragma once

#include "exec/memory/state.h"

term memory_load(address_space *space, state *now, term address, unsigned size);
void memory_store(address_space *space, state *now, term address, term value);
/* True if a load from there gives what the file holds, whatever was stored. */
bool memory_is_constant(address_space *space, term address, unsigned size);
/* On a path that has found two pointers equal: if one is into the stack, the other shows the same words. */
void memory_identify(address_space *space, state *now, term a, term b);
/* From now on only the explored code changes this word. */
void memory_stabilise(address_space *space, state *now, term address);

/* Forgets all but the stacks in use, the stable words, and `kept_size` bytes at `kept`, which may be NULL. */
void memory_havoc(address_space *space, state *now, term kept, uint64_t kept_size);
/* Follows a change of RSP. `nested` tells that a called function made it, and will therefore switch back.
 * False if more stacks are in use than a state can hold. */
bool memory_follow_stack(address_space *space, state *now, bool nested);
