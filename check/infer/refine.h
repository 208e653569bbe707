/* Choosing the callees to enter. All are summarised at first; if that proves nothing, those on whose results
 * the exit decision rests are entered, and then theirs. */
#pragma once

#include "check/proof/entry.h"

/* Adds to `entered` the callees that may be why `result` is no proof. False if there are none. */
bool refine(refinement *entered, const entry_result *result, const entry_segments *segments);
/* True if the explored code itself tests the frame on its way to a SYSRET. */
bool refine_sees_guard(const entry_segments *segments);
