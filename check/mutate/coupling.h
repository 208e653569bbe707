/* The two sides run on one machine, but the executor gives each its own variable for what it leaves free. */
#pragma once

#include "check/segment/segment.h"

/* Adds to the facts that an instruction which both sides run on the same inputs gets the same answer from a
 * descriptor, an MSR or memory that neither has written. */
void coupling_assume(segment *seg);
