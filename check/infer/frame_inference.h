/* Guessing the frame from where the user's values are: on the stack, in a thread's or a CPU's block, or both.
 */
#pragma once

#include "check/segment/segment.h"

/* What the way in cannot show, and an earlier run's exits have. */
typedef struct {
    field_set padding;  /* what only looks like a slot, and no exit reads */
    field_set outlying; /* the fields that an exit takes from another block */
} frame_hints;

/* The frame's address, with its layout in `*layout`; NULL if the user's RIP has not been saved. */
term frame_infer(segment *seg, const state *now, frame_hints hints, frame_layout *layout);
