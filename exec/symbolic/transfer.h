/* Sending states on: forks, branches, jumps, calls and returns. */
#pragma once

#include "exec/symbolic/executor.h"

/* Runs from `start` until every path has ended. */
void execute(executor *run, state *initial, uint64_t start);
/* The same for a call of that address. The paths that return end as at a cut point. */
void execute_call(executor *run, state *initial, uint64_t function);
