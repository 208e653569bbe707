/* The observer of a trial: keeps the ghosts, and logs hazards as they arise. */
#pragma once

#include "check/segment/segment.h"

observer watch_observer(trial *run);
/* What running any callee entails; `may_enable` tells that it may turn interrupts on. */
void watch_callee(trial *run, state *now, bool may_enable);
