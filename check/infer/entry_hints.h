/* What an entry's code suggests that a profile should say. `init` drafts these, and no proof rests on them.
 */
#pragma once

#include "check/segment/segment.h"

typedef struct {
    bool is_found, is_per_cpu;
    uint64_t address;
} scratch_word;

typedef struct {
    uint64_t stack_top;   /* the CPU's five words seem to be read from just below this offset from GS; or 0 */
    scratch_word scratch; /* that holds the user's RSP across the handler */
} entry_hints;

entry_hints entry_hints_from(segment *seg);
/* A per-CPU or global word with the user's RSP, in a state whose frame has no slot for that; or NULL. */
const cell *scratch_with_user_rsp(const segment *seg, const state *now);
/* True if the instructions after this call move its result into RSP, and read nothing else first. */
bool result_becomes_stack(const vertex *call);
