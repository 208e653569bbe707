/* Running a mutant beside the original. The worker's code must hold both. */
#pragma once

#include "check/mutate/effect.h"

typedef struct {
    segment *seg; /* the caller frees it */
    effect_list effects;
} twin_run;

/* Compares the two at the first handler, and at the exits that they reach without one. */
twin_run twin_to_handler(const check_target *target, check_worker *worker, const entry_point *entry,
                         advisor advice);
/* Compares them at the exits. If they part on the way in, both go on from the original's state at the first
 * handler. */
twin_run twin_to_exits(const check_target *target, check_worker *worker, const entry_point *entry,
                       advisor advice);
