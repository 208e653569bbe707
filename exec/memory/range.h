/* Stores whose length is known only at run time. */
#pragma once

#include "exec/memory/state.h"

/* The state's path, where its stack keeps clear of the ends of the address space: the premise `regions`. */
term range_unwrapped_path(const state *now);
/* The most that the count can be on the state's path; or UINT64_MAX if it may exceed the limit. */
uint64_t range_most(const address_space *space, const state *now, term count, uint64_t limit);
/* As the bus's `bound`. */
uint64_t range_bound(address_space *space, const state *now, term count, term address);
/* True if it may leave the user's values at fixed or per-CPU addresses, which the next entry may trust. */
bool range_may_spoil(address_space *space, const string_range *range);
/* Each word changes exactly when it is in the range. `inside` is an address that may be any in it. */
void range_store(address_space *space, state *now, const string_range *range, term inside);
/* For a load of a word that has no cell, and that a range may have covered. */
void range_note_read(address_space *space, const state *now, place word);
