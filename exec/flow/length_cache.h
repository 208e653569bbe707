/* Instructions' lengths, for a sweep of millions. A length follows from the bytes before the first
 * displacement or immediate, and compilers use few such heads, so the decoder sees each only once. */
#pragma once

#include "base/list.h"

typedef struct {
    arena *pool;
    LIST(uint16_t *) nodes; /* a trie of the heads; it starts empty */
} length_cache;

/* The same as instruction_length. */
unsigned length_cache_ask(length_cache *known, const uint8_t *bytes, size_t available);
