/* Finding the frame, and taking the reference from it. */
#pragma once

#include "check/segment/segment.h"

/* Sets the state's frame base, from the profile's [frame] or from where the user's values are on the stack.
 * Returns NULL, or what is missing. */
const char *layout_locate(segment *seg, state *now);
/* For an entry that begins with a frame in place. */
void layout_resume(segment *seg, state *now);

/* Makes the reference what the frame holds now. */
/* Notes each field of an interrupt's frame that is not what the reference has. */
void layout_audit(segment *seg, state *now);
void layout_take_reference(segment *seg, state *now);
/* Puts anything into the frame, as a callee may, and takes the reference. Returns the words that are no
 * field. */
GPtrArray *layout_rewrite(segment *seg, state *now);
term layout_word(segment *seg, state *now, int64_t offset);
/* True if the address is in the state's frame. */
bool layout_holds(const segment *seg, const state *now, term address, int64_t *offset);
/* "rip at 120, ...", for a report. */
const char *layout_describe(const segment *seg);
