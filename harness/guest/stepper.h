/* Single-steps a kernel's code, so that each instruction is looked at before it runs. */
#pragma once

#include "harness/guest/loaded_run.h"

/* Advances result->end.state by one instruction, or by one pass of a repeated one. */
run_ending run_step(const loaded_run *run, run_result *result);
/* Advances it until it is at the stop, or cannot go on. */
run_ending run_to_stop(const loaded_run *run, run_result *result);
/* Of the instruction at this address: VERW with a memory operand, and STI. */
bool run_is_verw(const loaded_run *run, uint64_t address);
bool run_is_sti(const loaded_run *run, uint64_t address);
