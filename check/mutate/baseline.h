/* What is known of an entry before any fault is planted. Threads share it. */
#pragma once

#include "check/proof/entry.h"

typedef struct {
    entry_result *result;
    advisor advice;     /* with which it was proved */
    GHashTable *way_in; /* the addresses that run before its first handler */
    GHashTable *later;  /* those that run after it */
    field_set spare;    /* it is proved whatever that handler finds in these, and in the arithmetic flags */
    GHashTable *after_calls; /* the addresses that it can run after its last summarised call */
} baseline;
typedef LIST(baseline) baseline_list;

/* Proves the entry. The arena owns the result, which still has its segments. */
baseline baseline_of(arena *pool, const check_target *target, check_worker *worker, const entry_point *entry);
/* True if a fault planted in this entry's code would show: it is proved, and reaches a handler or an exit. */
bool baseline_can_tell(const baseline *original);
