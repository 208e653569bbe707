/* Side entries: ways into an exit's epilogue from code that no entry's paths ran. */
#pragma once

#include "check/proof/epilogue.h"
#include "exec/flow/scan.h"

typedef struct {
    uint64_t from;
    epilogue_step into;
    const waiver *excused; /* or NULL */
} side_entry;
typedef LIST(side_entry) side_entry_list;

/* What the entries' paths ran. */
typedef struct {
    GHashTable *addresses;
    epilogue_list epilogues;
    jump_list summarised; /* calls that they ran, and did not follow */
} exploration;

/* The target owns the list, which is sorted by source. */
side_entry_list side_entries_find(const check_target *target, code *text, const exploration *explored);
