/* Sites show a plain RET, indirect branch or call, where boot may put a thunk. Each thunk is proved once to
 * act as that instruction but for a few effects, and every such instruction then has those effects too. */
#pragma once

#include "check/proof/thunk_run.h"
#include "check/segment/segment.h"

typedef struct thunk_proof {
    thunk_effects of_return, of_indirect, of_call;
    address_list returns; /* the return thunks that were run */
    bool has_indirect;
    bool has_every_return; /* boot was seen to select no other */
    const char *fault;     /* if set, a thunk does more, and nothing is proved of the image */
} thunk_proof;

/* The target owns it. */
const thunk_proof *thunks_prove(const check_target *target, check_worker *worker);
/* After each instruction. */
void thunks_watch_step(segment *seg, state *now);
