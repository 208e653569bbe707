/* Proposing that a handler whose result becomes RSP returns a frame. */
#pragma once

#include "check/infer/call_plan.h"

/* Adds the segment's calls of which the profile says so, or the callee's code bears it out. False if there
 * are no new ones. */
bool propose_returned_frames(refinement *entered, const segment *seg);
