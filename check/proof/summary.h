/* What a callee that is not entered does to a state: all that its effects and its profile's rule leave
 * possible. */
#pragma once

#include "check/segment/segment.h"
#include "exec/abstract/callee_effects.h"

/* The variables that it makes become the outputs of the segment's latest summary. */
void summary_apply(segment *seg, state *now, const call_rule *stated, callee_effects effects);
