/* Ordinary frames: those of a system call that nobody edited. */
#pragma once

#include "spec/x86/returns.h"

/* The field that the instruction loads from this register, or FIELD_COUNT. */
field ordinary_carries(exit_instruction instruction, field which);
/* What fast-path asks of a frame: see docs/obligations.md. A clobbered register may hold anything. */
term ordinary_holds(const machine *cpu, exit_instruction instruction, field_set clobbers, const frame *saved);
/* The one ordinary frame that counterexamples shrink toward. No two plain registers are equal. */
frame ordinary_example(const machine *cpu, exit_instruction instruction);
