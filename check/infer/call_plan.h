/* Proposing which calls to enter, and where the frame is. */
#pragma once

#include "check/segment/segment.h"

/* The direct callees that are entered because the exit decision, or IF, rests on them: an ENTER_FOR_* by
 * address. */
typedef GHashTable refinement;
enum { ENTER_FOR_DECISION = 1, ENTER_FOR_INTERRUPTS };

/* `entered` may be NULL. */
advisor call_planner(refinement *entered);
