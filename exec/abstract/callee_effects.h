/* Reading a function's effects, on all its paths at once: an abstract interpreter over the model's terms. */
#pragma once

#include "exec/abstract/effects.h"
#include "exec/flow/code.h"

/* Begins no further callee once `budget` instructions have been read. `known` keeps results, in the arena,
 * and `returning` those of never_returns. */
callee_effects callee_effects_of(code *text, uint64_t start, unsigned budget, GHashTable *known,
                                 GHashTable *returning, arena *pool);
