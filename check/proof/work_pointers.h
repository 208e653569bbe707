/* A contract is proved without its callers, so it must not matter what they know of a value. They know their
 * registers, their stack and what they have stored, and that some of it points at the frame or is the user's.
 */
#pragma once

#include "check/proof/entry.h"

/* Words of memory, known only by their offsets from whatever base. */
typedef struct {
    address_list offsets;
    bool has_array;       /* and one at an index into the image, which may be any there */
    address_list written; /* and those that it stores into */
} work_sources;

/* Of the function's own run. False if an address, a callee, or a value that leaves its stack, may be one that
 * a caller knows or cares about. Otherwise `*sources` has the words of memory that those are made from. */
bool work_pointers_are_own(arena *pool, segment *seg, work_sources *sources);
/* Of a caller's run: true if it may have left, or found, such a value in one of these words. */
bool work_pointers_planted(segment *seg, const state *now, const work_sources *sources);
/* What the function leaves in a register, below RSP or in a word that it writes is not known, and nor is what
 * a caller loads through that. These note the paths of a caller that stores through such a value, calls it,
 * or leaves it in a fixed or per-CPU word. */
void work_pointers_watch_access(segment *seg, state *now, const event *access);
void work_pointers_watch_call(segment *seg, state *now, const call_site *call);
