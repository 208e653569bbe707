/* Finding the exit work: the loops that act on the work flags, and the functions that end in one. */
#pragma once

#include "check/proof/work_summary.h"

/* Fills in the target's `work_bits`, and for a large image its `exit_work`. In a small one, refinement finds
 * those callees by trial. */
void work_loops_find(check_target *target, check_worker *worker);
/* The strongest that a function with a work loop is shown to have; NULL if it cannot be run. The arena owns
 * it. */
const work_contract *work_loop_contract(arena *pool, const check_target *target, check_worker *worker,
                                        uint64_t function);
/* True if it holds, and may leave interrupts on or a work flag unseen. It may be NULL. */
bool work_contract_is_weak(const check_target *target, const work_contract *contract);
