/* Has the processor itself interrupt a kernel's code, and return to it.  */
#pragma once

#include "harness/guest/experiment.h"
#include "harness/guest/loaded_run.h"

/* True if the event arrived at this very instruction, and led to the handler. */
bool event_deliver(const loaded_run *run, const cue *given, guest_state *now, guest_frame *pushed);
/* Runs the IRETQ at RIP. False if that faults. */
bool event_return(const loaded_run *run, guest_state *now, guest_frame *reached);
/* Takes the descriptors away that event_deliver has left for the return. */
void event_forget(const cue_event *event);
/* True if a pending interrupt is taken `at` RIP, or at the start of what that calls. `sti` is the address of
 * an STI that has just set IF, or 0. */
bool event_interrupt(const loaded_run *run, const guest_state *now, uint64_t sti, uint64_t at,
                     guest_frame *pushed);
