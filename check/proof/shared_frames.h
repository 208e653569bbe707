/* Entries that share a handler share its frame. */
#pragma once

#include "check/segment/segment.h"

/* Runs each entry whose frame is inferred as far as its handler. Of two that put a register in different
 * slots for one handler, the one with fewer others on its side gets the other's frame in its `shared`. */
void shared_frames_find(check_target *target, check_worker *worker, advisor advice);
