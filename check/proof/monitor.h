/* The monitor of a segment: keeps the ghosts, and logs hazards as they arise. */
#pragma once

#include "check/segment/segment.h"

monitor monitor_monitor(segment *seg);
/* What running any callee entails; `may_enable` tells that it may turn interrupts on. */
void monitor_callee(segment *seg, state *now, bool may_enable);
