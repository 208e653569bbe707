/* The two sides run on one machine, but the executor gives each its own variable for what it leaves free. */
#pragma once

#include "check/segment/segment.h"

/* What the CPU has answered so far, in one segment. */
typedef struct coupling coupling;

/* The segment owns it. */
coupling *coupling_new(segment *seg);
/* After a step: if the other side has read the same descriptor or MSR here, gives this side that answer. */
void coupling_step(coupling *answers, state *now, const term *before);
