/* Inside the explorer: one instruction on one state, and where it sends control. */
#pragma once

#include "exec/symbolic/executor.h"

/* Runs `run->at`, with the observer and the log. False if the path ends there. */
bool advance(explorer *run, state *now, step_result *result);

typedef struct {
    uint64_t address;
    term when;
} destination;

/* Appends the addresses that `target` can be on this path, and returns when it is none of them. */
term target_resolve(explorer *run, term path, term target, GArray *destinations);
