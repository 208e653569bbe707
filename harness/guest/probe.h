/* Runs one return instruction and observes the first trap after it. */
#pragma once

#include "harness/guest/trial.h"

#include <stdbool.h>

void probes_prepare(void);
/* Takes the last breakpoint out of the way of other code. */
void probes_stand_down(void);
void move_breakpoint(uint64_t address);
/* A bit for each general register, RSP aside, that lost its value. */
uint16_t changed_registers(const guest_state *before, const guest_trap *after);
/* `from` is at the instruction. For PROBE_INTERRUPT with IF set, an STI must stand before it. */
observation probe_return(guest_state *from, const trial *tried);
/* The next launch takes an NMI before its first instruction. */
void leave_nmi_pending(void);
/* Ends the self-IPI of VECTOR_PROBE, and takes it first if it is still pending. */
void drain_interrupt(bool was_taken);
