/* The small functions that a compiler makes of local_irq_disable and local_irq_enable, where those are
 * traced. */
#pragma once

#include "check/segment/segment.h"

/* True of a few instructions, calls aside, among which is this one: CLI or STI. `address` may be 0. */
bool irq_helper_is(code *text, uint64_t address, ZydisMnemonic name);
/* For a probe: enters those that turn interrupts off, and nothing else. */
advisor irq_helper_planner(void);
