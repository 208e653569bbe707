/* The <experiment> of nmi-safe and iret-fault: the interrupted code up to the instruction, the event through
 * its gate, and the gate's code up to the fault. */
#pragma once

#include "check/explain/script.h"
#include "check/obligations/violation.h"

/* Replaces `*values` with those that it runs on. NULL, with the obstacle, if there is none. */
script *event_experiment(arena *pool, const violation *broken, model **values, const char **obstacle);
