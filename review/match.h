/* Which entry and exit of one build is which of the other's. Addresses and verdicts play no part. */
#pragma once

#include "review/build.h"

/* In both kinds of pair, one side is NULL for what was added or removed. */
typedef struct {
    const entry_record *of[SIDE_COUNT];
    bool only_by_gate; /* they are two entries, and a gate of the old one now leads to the new */
} entry_pair;

typedef struct {
    const node *of[SIDE_COUNT];
} exit_pair;

typedef struct {
    arena *pool;
    const build *of[SIDE_COUNT];
    GArray *entries; /* of entry_pair; an entry for SYSCALL, or for several gates, may be in several */
    GArray *exits;   /* of exit_pair */
} matching;

matching match_builds(arena *pool, const build *old, const build *new);
/* The new build's, unless it was removed. */
const entry_record *pair_entry(const entry_pair *pair);

#define PAIR_EACH(type, each, pairs)                               \
    for (const type *(each) = (const type *)(void *)(pairs)->data; \
         (each) && (each) < (const type *)(void *)(pairs)->data + (pairs)->len; (each)++)
