/* Making an example fit into a machine. A solver leaves pointers at 0, where regions would overlap, and lets
 * memory change between two reads. */
#pragma once

#include "check/segment/exit_paths.h"

/* Replaces `*values` with a model of `condition` that takes the same path, and in which, as far as can be,
 * each pointer of the last trace suffix has pages of its own, memory holds still and CR3 is the replay
 * guest's. */
void concretise(segment *seg, const exit_state *end, term condition, model **values);
