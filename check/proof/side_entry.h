/* Side side entries: ways into an exit's tail from code that no entry's paths ran. */
#pragma once

#include "check/proof/epilogue.h"
#include "check/segment/target.h"

typedef struct {
    uint64_t from;
    epilogue_step into;
    const waiver *excused; /* or NULL */
} side_entry;

/* `tails` holds tail_steps; `explored` holds addresses. The plan owns the array. */
GArray *side_entries_find(const check_target *target, code *text, const GArray *epilogues,
                          GHashTable *explored);
