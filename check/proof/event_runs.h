/* The runs of the gates inside entry and exit code: one for each gate and each class of state that it can
 * find. */
#pragma once

#include "check/proof/entry.h"

/* One gate, run in one class. */
typedef struct {
    entry_result *owner;
    entry_point entry;
    interruption found;
    segment *seg;
    situation_list interrupted, own;
    unsigned harvested; /* how many of those its own situations have been added for */
} event_run;

typedef struct {
    arena *pool; /* owns the runs */
    const check_target *target;
    /* Addresses are forgotten, and one run stands for the classes that differ only in IF or in their stack.
     * That adds states which the machine never has. */
    bool is_coarse;
    situation_list all;
    GHashTable *known; /* the situations, which spares adding one twice */
    LIST(event_run *) runs;
    bool unblocks_nmi;
} event_runs;

/* True if the entry is that gate's, from kernel mode. */
bool event_is_served(const entry_point *entry, const installed_gate *installed);
/* Those of the entry's vectors that may interfere. */
uint32_t event_vectors(const check_target *target, const entry_point *entry);

/* Calls `job` for each entry that has a run. Those of different workers go side by side. */
void event_runs_for_owners(const event_runs *search,
                           void (*job)(const event_runs *, entry_result *, const void *),
                           const void *context);

event_runs event_runs_new(arena *pool, const check_target *target, bool is_coarse);
void event_runs_add(event_runs *search, situation_list more);
/* Adds an entry's situations, and those of the code after its cut point. */
void event_runs_add_entry(event_runs *search, const entry_result *result);
/* Runs the gates of `owners` wherever they can arrive. */
void event_runs_deliver(event_runs *search, entry_result_list owners);
/* Adds the situations of the runs themselves. False once nothing is new. */
bool event_runs_harvest(event_runs *search);
