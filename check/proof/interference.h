/* nmi-safe and iret-fault, by rely and guarantee. Every instruction that the entries run is in a class of
 * state. The gates of NMI, #MC and #DB are run once a class, and those of IRETQ's faults once for each class
 * of each exit. The instructions of these runs join the classes, up to a fixed point. */
#pragma once

#include "check/proof/entry.h"

/* Is shown each run of a gate that a proof rests on. `see` may be NULL. */
typedef struct {
    void (*see)(void *context, const segment *seg);
    void *context;
} run_watcher;

/* Sets the target's `interfering`: the vectors whose every gate is an entry from kernel mode. */
void interference_choose(check_target *target);
/* True if the entry's goals are not settled until interference_prove has run. */
bool interference_concerns(const check_target *target, const entry_point *entry);
/* Gathers an entry's situations, while it has its segments. */
void interference_survey(entry_result *result);
/* Needs each entry's situations, and the segments of those that it concerns. The arena owns the
 * counterexamples. */
void interference_prove(arena *pool, const check_target *target, entry_result_list entries,
                        run_watcher watcher);
