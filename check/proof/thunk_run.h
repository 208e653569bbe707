/* One thunk, run from any state and on any machine: does it act as the instruction that it stands for? */
#pragma once

#include "check/segment/target.h"
#include "image/patch/thunk_set.h"

enum { CALL_TEMPLATE = RETURN_THUNK + 1 }; /* the number of a thunk that stands for nothing but going on */
enum { THUNK_STACK = 256 };                /* the bytes below RSP that one may use */

/* All that thunks may do besides. */
typedef struct {
    bool uses_stack;
    bool changes_flags;    /* the arithmetic ones */
    address_list counters; /* of the image's thunk_set */
} thunk_effects;

typedef struct thunk_runner thunk_runner;

/* The arena owns it. */
thunk_runner *thunk_runner_new(arena *pool, const check_target *target, solver *prover);
/* Adds to the effects. Gives NULL, or where and how the thunk does more; the target owns both. */
const char *thunk_run(thunk_runner *runner, thunk tried, thunk_effects *effects);
