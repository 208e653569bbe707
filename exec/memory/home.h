/* What a word may hold when the state has no cell for it: anything, but related to what has been there. */
#pragma once

#include "exec/memory/region.h"

/* A new variable for the word at `at`. */
term home_unknown_word(address_space *space, place at);
/* One that may also hold `value`, or bytes of it and of `old`, and so has their origins. */
term home_mixed_word(address_space *space, place at, term value, term old);
/* The same variable for each path that first reads the word in this epoch, so that such paths can be merged.
 */
term home_unread_word(address_space *space, place at, uint64_t epoch);
/* The variable for what the word held at the start, if any path has read that; or NULL. */
term home_initial_word(const address_space *space, place at);
/* Records that the variable may be this constant, which relates it to that address alone, and not to
 * the whole image. */
void home_may_equal(address_space *space, term word, term address);
/* Records that the variable may be this value, which relates the two. */
void home_may_find(address_space *space, term word, term value);
/* Records that a later load from `at` may find `value` again, even once its cell has been dropped. */
void home_note_store(address_space *space, place at, term value);
/* True if the explored code has used the word as a pointer, or has stored one in it. */
bool home_holds_pointer(address_space *space, place at);
/* True if both bases were loaded from one word that the explored code never writes, but that a callee or an
 * interrupt may have changed in between. */
bool home_is_reloaded(const address_space *space, const region *a, const region *b);
