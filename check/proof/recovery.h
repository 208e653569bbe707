/* A load of the user's GS selector may fault between two SWAPGS. The function that holds it is run with that
 * fault as an edge to its fix-up, and must still return as C code expects. */
#pragma once

#include "check/segment/segment.h"

/* Adds the loads of GS that the exception table lists, in functions that run SWAPGS. */
void recovery_add_listed_loads(arena *pool, const check_target *target, check_worker *worker,
                               address_list *loads);
/* The state in which the gates find the fault of this load, and what they must give back for its fix-up. */
interruption recovery_of_load(const check_target *target, check_worker *worker, uint64_t load);
