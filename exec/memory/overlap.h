/* Inside exec/memory/: accesses that may reach a word which has a cell in another region. */
#pragma once

#include "exec/memory/state.h"

/* What a load finds in the word at `at`, which has no cell. It is `unread` if that is no other word. */
term overlap_find(address_space *space, const state *now, place at, term unread);
/* Follows a store into one word. Unless `when` holds, it has changed nothing. */
void overlap_spoil(address_space *space, state *now, place at, term stored, term when);
