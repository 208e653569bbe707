/* Guessing which entry's frame a function restores, and how it finds it. */
#pragma once

#include "check/segment/segment.h"

enum { FEWEST_RESTORED = 5 };

typedef struct {
    unsigned entry; /* its index */
    frame_layout layout;
} saved_frame;
typedef LIST(saved_frame) saved_frame_list;

/* The frames that the entries save whole and that can be found from one address, and those of fast entries
 * that lie in a block. */
saved_frame_list saved_frames_of(check_target *target, check_worker *worker);
/* Runs the function, and the callees in `inner`. NULL unless its exits restore most of a whole frame, and no
 * fast one restores a partial frame. */
const saved_frame *resumed_frame_guess(const check_target *target, check_worker *worker, uint64_t function,
                                       address_list inner, saved_frame_list frames, resumption *taken);
/* False unless the address is a chain of loads from what the function begins with. */
bool resumption_trace(const segment *seg, term address, unsigned depth, resumption *taken);
