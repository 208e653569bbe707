/* Proposing that a handler whose result becomes RSP returns a frame. */
#pragma once

#include "check/segment/segment.h"

/* True if the segment has such calls, and the code of each callee bears the proposal out. */
bool handlers_return_frames(const segment *seg);
