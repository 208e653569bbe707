/* Where an event may interrupt the kernel. A gate is run from kernel code that has the kernel's GS base, CR3
 * and stack, and handlers tell other code from that by the saved RIP. */
#pragma once

#include "check/segment/segment.h"

/* After an instruction has set ZF. If it compared the saved RIP with a place in the entry code, ends the
 * paths on which a premise says that the event does not come there. */
void interrupted_watch_comparison(segment *seg, state *now);
/* After any instruction. With `stack-size`, the interrupted stack is in the CPU's block, which code finds by
 * rounding RSP. */
void interrupted_watch_stack(segment *seg, state *now, const term *before);

bool interrupted_loads_gs(const instruction *decoded);
/* The monitor's `faults`, for an entry that has a `fault`. */
uint64_t interrupted_fault_at_load(void *context, state *now);
/* After a summarised call. By `fix-up-handler`, a handler that is given the frame of a fault points it at the
 * fix-up. */
void interrupted_take_fixup(segment *seg, state *now);
/* Fills in the fix-up of a faulting ERETU. */
void interrupted_expect_reentry(const check_target *target, interruption *found);
