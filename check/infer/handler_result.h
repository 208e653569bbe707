/* What a handler's own code says of its result, as a frame. It only guides what is proposed. */
#pragma once

#include "check/segment/target.h"

typedef enum {
    FRAME_BELIED,   /* some path returns what is no frame */
    FRAME_POSSIBLE, /* none is seen to */
    FRAME_SEEN      /* and some path returns the argument */
} frame_evidence;

frame_evidence handler_result_evidence(const check_target *target, check_worker *worker, uint64_t handler);
