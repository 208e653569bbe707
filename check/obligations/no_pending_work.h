/* What no-pending-work learns from the code. */
#pragma once

#include "check/segment/segment.h"

/* The work flags that a segment's loops branch on, in a word that was read with interrupts off. */
uint64_t work_bits_acted_on(segment *seg);
/* When a path comes to this end with one of these flags perhaps set. */
term work_pending(const event *end, uint64_t mask);
/* True if the condition is made from the work flags, or from RSI as the segment found it. */
bool work_is_tested_by(segment *seg, term condition);
