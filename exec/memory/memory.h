/* Loads, stores, and what interrupts and callees leave of memory. */
#pragma once

#include "exec/memory/state.h"

term memory_load(address_space *space, state *now, term address, unsigned size);
/* What the state has for this aligned word, without making a cell; or NULL. */
term memory_peek(const state *now, place word);
void memory_store(address_space *space, state *now, term address, term value);
void memory_store_if(address_space *space, state *now, term when, term address, term value);
/* True if a load from there gives what the file holds, whatever was stored. */
bool memory_is_constant(address_space *space, term address, unsigned size);
/* True if it is spelt as an address in the used part of a stack. */
bool memory_is_on_stack(address_space *space, const state *now, term address);
/* On a path that has found two pointers equal: if one is into the stack, or alone points at a known word, the
 * other shows the same words. */
void memory_identify(address_space *space, state *now, term a, term b);
/* When accesses at the two addresses can be to one object; whether they are is a question of their values. */
term memory_may_meet(address_space *space, term a, term b);
/* The condition, with a comparison of two addresses on the current stack decided: no stack wraps around. */
term memory_compare_on_stack(const state *now, term condition);
/* From now on only the explored code changes this word. */
void memory_stabilise(address_space *space, state *now, term address);

typedef struct {
    place start;
    int64_t end;
} span;

/* Drops all but the stacks in use, the stable words, and the spans. */
void memory_havoc(address_space *space, state *now, const span *kept, unsigned kept_count);
/* Drops only the words among that many bytes below RSP. */
void memory_havoc_below(address_space *space, state *now, uint64_t bytes);
/* Drops a fixed or per-CPU word. By `regions`, no index into another object reaches it. */
void memory_havoc_variable(address_space *space, state *now, term address);
/* Follows a change of RSP. `nested` tells that a called function made it, and will therefore switch back.
 * False if more stacks are in use than a state can hold. */
bool memory_follow_stack(address_space *space, state *now, bool nested);
