/* nmi-safe and iret-fault of a mutant, which no one entry's proof decides. */
#pragma once

#include "check/mutate/baseline.h"
#include "check/proof/interference.h"

/* What is known of the events inside entry and exit code before any fault is planted. Threads share it. */
typedef struct {
    bool hold;        /* both obligations do, so a fault would show */
    GHashTable *code; /* the addresses that the events run */
    GHashTable *own;  /* those of them that are mutated only for that reason */
} event_baseline;

/* Proves both again, with each entry that runs the `altered` address. The arena owns the results. */
entry_result_list events_prove(arena *pool, const check_target *target, check_worker *worker,
                               baseline_list originals, uint64_t altered, run_watcher watcher);
/* The gate that has either refuted, or else one that has either unknown, or NULL. */
const entry_result *events_objector(const check_target *target, entry_result_list results);
