/* What a callee that is not entered does to a state: all that its effects and its profile's rule leave
 * possible. */
#pragma once

#include "check/segment/segment.h"
#include "exec/abstract/callee_effects.h"

/* The variables that it makes become the outputs of the segment's latest summary. */
void summary_apply(segment *seg, state *now, const call_rule *stated, callee_effects effects);
/* `result = any_frame`: the frame that it is given, or another thread's of the same layout. It is no formula,
 * and says nothing of a call whose plan does not return a frame. */
bool rule_gives_any_frame(const call_rule *stated);
