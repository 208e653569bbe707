/* Adopting a frame, and taking the reference from it. */
#pragma once

#include "check/segment/segment.h"

/* The names of what stands in a slot that the entry never wrote, once a handler has run that was given the
 * frame, or that was not. */
#define EMPTY_SLOT "empty_slot"
#define STALE_SLOT "stale_slot"

/* The state's. A path that has no frame yet is held to the first that another adopted, or to an empty one. */
const frame_layout *layout_of(const segment *seg, const state *now);
/* That first one. */
const frame_layout *layout_first(const segment *seg);
/* The bytes from the frame base on, which is all but the outliers. */
uint64_t layout_extent(const frame_layout *layout);
void layout_save(frame_layout *layout, field which, int64_t offset);
bool layouts_equal(const frame_layout *a, const frame_layout *b);
/* The field that is saved at this offset, or FIELD_COUNT. */
field layout_field_at(const frame_layout *layout, int64_t offset);
/* True if the word, which may be NULL, is what the user had in that field. */
bool layout_is_users(const segment *seg, term word, field which);

/* The profile's [frame] for this entry, or NULL. */
const frame_rule *layout_stated(segment *seg);
/* True if most of that frame's slots hold the user's values. */
bool layout_stated_is_built(segment *seg, state *now);
/* Each sets the state's frame base and returns NULL, or else says why it cannot. */
const char *layout_adopt_stated(segment *seg, state *now);
const char *layout_adopt_inferred(segment *seg, state *now, term address, const frame_layout *layout);
/* For an entry or a cut point that begins with a frame in place. */
void layout_resume(segment *seg, state *now);

/* Makes the reference what the frame holds now. */
void layout_take_reference(segment *seg, state *now);
/* Puts anything into the frame, as a callee may, and takes the reference. */
void layout_rewrite(segment *seg, state *now);
/* Forgets all of memory that a callee or an interrupt may change, but for the frame. */
void layout_havoc_around(segment *seg, state *now);
term layout_address(const state *now, int64_t offset);
term layout_word(segment *seg, state *now, int64_t offset);
/* True if the address is in the state's frame. */
bool layout_holds(const segment *seg, const state *now, term address, int64_t *offset);
/* The first argument of a call from this state that points into the frame; or NULL. */
term layout_argument(const segment *seg, const state *now);
