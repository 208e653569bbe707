/* The monitor of a segment: shows each transition to the obligations and the premises, and lets interrupts
 * in. */
#pragma once

#include "check/segment/segment.h"

monitor monitor_of(segment *seg);
