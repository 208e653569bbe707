/* Finding the exit work: the loops that act on the work flags, and the functions that end in one. */
#pragma once

#include "check/segment/target.h"

/* Fills in the target's `work_bits`, and for a large image its `exit_work`. In a small one, refinement finds
 * those callees by trial. */
void work_loops_find(check_target *target, check_worker *worker);
