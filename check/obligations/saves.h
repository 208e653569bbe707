/* What a frame should hold: the interrupted state, but for what the profile's [saves] sections name. */
#pragma once

#include "check/segment/segment.h"

typedef struct {
    frame wanted;
    term excused[FIELD_COUNT]; /* the bits that are not asked for */
} saved_state;

/* Applies the sections that speak of this entry and handler. `handler` is 0 for those that name none. */
void saves_apply(segment *seg, uint64_t handler, saved_state *expected);
