/* What no-pending-work learns from the code. */
#pragma once

#include "check/segment/segment.h"

/* The work flags that a segment's loops branch on, in a word that was read with interrupts off. */
uint64_t work_bits_acted_on(segment *seg);
