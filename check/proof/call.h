/* Calls: handing over to C, entering a callee, and summarising one. */
#pragma once

#include "check/proof/callee.h"

/* The monitor's two hooks for calls; `context` is the segment. */
term callee_enters(void *context, state *now, const call_site *call);
void callee_summarise(void *context, state *now, const call_site *call);
/* Its hook for jumps. One for which the advisor adopts a frame is a call that does not return. */
void callee_jumped_to(void *context, state *now, term target);

/* Takes the frame to hold anything from here on, which covers every store into it so far. */
void callee_havoc_frame(segment *seg, state *now);
/* True while a callee runs whose stores into the frame are meant. */
bool callee_may_edit_frame(const segment *seg);
/* Exit work that was inlined into an interrupt's handler begins where that reads the work flags, outside its
 * loop. */
void callee_watch_load(segment *seg, state *now, term address);
/* True if FRED's entry has come to a system call, of which the profile's claim about handlers is false. */
bool callee_serves_system_call(const segment *seg, const state *now);
