/* The meaning of one instruction in ring 0. The same code serves symbolic and concrete runs. */
#pragma once

#include "exec/isa/cpu.h"
#include "exec/isa/instruction.h"

/* Runs the instruction on `cpu`, an array of CPU_COUNT terms. A CALL pushes its return address and a RET pops
 * it. Traps and exits change nothing. */
step_result step(const instruction *decoded, term *cpu, const bus *outside);

/* True if it may change state that the model does not keep, such as the TLB. MSRs go by the bus. */
bool step_acts_unseen(const instruction *decoded);
