/* A guess at the frame that the exit does not bear out. */
#pragma once

#include "check/segment/segment.h"

/* The address that a word nobody knows was loaded from; NULL for any other value. */
term unknown_word_source(const segment *seg, term word);
/* At an exit: leaves the path unfinished if the registers come from another block than the inferred frame. */
void other_frame_watch(segment *seg, state *now);
/* True if a callee was entered, and led to no frame on the stack: it may have been the handler, and have
 * returned another thread's. `layout` may be NULL. */
bool other_frame_may_be_returned(const segment *seg, const frame_layout *layout);
