/* Which calls are entered, and what the others may do. */
#pragma once

#include "check/segment/segment.h"
#include "exec/abstract/callee_effects.h"

enum {
    CALLER_SAVED = 1 << FIELD_RAX | 1 << FIELD_RCX | 1 << FIELD_RDX | 1 << FIELD_RSI | 1 << FIELD_RDI |
                   1 << FIELD_R8 | 1 << FIELD_R9 | 1 << FIELD_R10 | 1 << FIELD_R11
};

/* The monitor's two hooks for calls; `context` is the segment. */
term callee_enters(void *context, state *now, const call_site *call);
bool callee_summarise(void *context, state *now, const call_site *call);
/* Takes the frame to hold anything from here on, which covers every store into it so far. */
void callee_havoc_frame(segment *seg, state *now);
/* True while a callee runs whose stores into the frame are meant. */
bool callee_may_edit_frame(const segment *seg);
