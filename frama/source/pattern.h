/* Regular expressions over bytes, in which `.` matches a newline too. */
#pragma once

#include "base/arena.h"

/* The first group of each match. */
GPtrArray *pattern_matches(arena *pool, const char *pattern, const char *text);
/* Where the first match starts, or NULL. */
const char *pattern_find(const char *pattern, const char *text);
const char *pattern_replace(arena *pool, const char *pattern, const char *text, const char *replacement);
