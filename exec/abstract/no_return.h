/* Functions that never return, by their graphs alone. */
#pragma once

#include "exec/flow/code.h"

/* True only if no path from `start` leads back to its caller. `known` keeps the answers. */
bool never_returns(const image *kernel, uint64_t start, GHashTable *known);
/* For each position of a function's graph: may a path from there return? */
const bool *returning_vertices(arena *pool, const image *kernel, const cfg *graph, GHashTable *known);
/* Such a callee may be a thunk that drops the return address, and so returns for its caller. */
bool is_call_over_trap(const image *kernel, const vertex *at);
