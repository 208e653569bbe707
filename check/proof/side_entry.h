/* Side entries: ways into an exit's epilogue from code that no entry's paths ran. */
#pragma once

#include "check/proof/epilogue.h"

typedef struct {
    uint64_t from;
    epilogue_step into;
    const waiver *excused; /* or NULL */
} side_entry;
typedef LIST(side_entry) side_entry_list;

/* `explored` holds addresses. The target owns the list, which is sorted by source. */
side_entry_list side_entries_find(const check_target *target, code *text, epilogue_list epilogues,
                                  GHashTable *explored);
