/* Generated cases, run a batch at a time on several threads. Memory does not grow with their number. */
#pragma once

#include "diff/counts.h"
#include "diff/settings.h"

typedef struct {
    platform where;
    uint32_t stream; /* of the plan's seed */
    uint64_t first_number, count;
} case_batch;

/* Generates, runs and counts one batch. */
typedef void (*batch_runner)(const campaign *plan, const case_batch *batch, tally *counts, GError **error);

/* Adds `count` cases to the tally, shared evenly among the emulator's platforms. The result does not depend
 * on the number of threads. The progress line calls them by `noun`. */
bool batches_run(const campaign *plan, batch_runner run, const char *noun, emulator which, uint64_t count,
                 tally *total, GError **error);
