/* Guessing the frame from where the user's values are on the stack. */
#pragma once

#include "check/segment/segment.h"

/* The frame's address, with its layout in `*layout`; NULL if the user's RIP is on no stack. */
term frame_infer(segment *seg, const state *now, frame_layout *layout);
