/* Standing premises that the explored code can belie. A path that does leaves its entry unknown. */
#pragma once

#include "check/segment/segment.h"

/* Before an instruction, after a store, and after an instruction. */
void premises_watch_arrival(segment *seg, state *now);
void premises_watch_store(segment *seg, state *now, const event *store);
void premises_watch_step(segment *seg, state *now, const term *before);
/* When entry code hands over to C. */
void premises_watch_handover(segment *seg, const state *now);
/* The path has come to the start of a function that is proved apart, from the state that a resumed entry has.
 */
void premises_watch_resumer(segment *seg, state *now, const stated_resumer *reached);
/* Wherever IF may be set. */
void premises_watch_interrupt(segment *seg, const state *now);
