/* Frama-C's outputs, kept in the user's cache folder under a hash of everything that produced them. They are
 * judged again on every run. A cache that cannot be read or written only costs time. */
#pragma once

#include "base/arena.h"
#include "frama/wp/output.h"

#include <stdbool.h>

bool cache_fetch(arena *pool, const char *key, wp_output *output);
void cache_store(const char *key, const wp_output *output);
