/* Run-to-user functions: those that no entry leads to, and that leave for user mode with a frame that one
 * saved. */
#pragma once

#include "check/segment/target.h"

/* Adds an entry for each. */
void resumers_find(check_target *target, check_worker *worker);
