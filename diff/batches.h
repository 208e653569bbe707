/* Generated cases, run a batch at a time on several threads. Memory does not grow with their number. */
#pragma once

#include "diff/settings.h"
#include "diff/tally.h"

/* Adds `count` cases to the tally, shared evenly among the emulator's platforms. The result does not depend
 * on the number of threads. */
bool batches_run(const campaign *plan, emulator which, uint64_t count, tally *total, GError **error);
