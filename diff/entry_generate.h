/* Random cases of every way into ring 0. */
#pragma once

#include "diff/entry_cases.h"

/* The same seed and stream always give the same cases. */
void generate_entries(uint64_t seed, uint32_t stream, platform where, entry_trial *trials, size_t count);
