/* Inside the executor: one instruction on one state, and where it sends control. */
#pragma once

#include "exec/symbolic/executor.h"

/* Runs `run->at`, with the monitor and the log. False if the path ends there. */
bool advance(executor *run, state *now, step_result *result);

typedef struct {
    uint64_t address;
    term when;
} destination;

/* Appends the addresses that `target` can be on this path, and returns when it is none of them. */
term destinations_of(executor *run, term path, term target, GArray *destinations);
