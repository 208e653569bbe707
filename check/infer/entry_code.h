/* What the entries' own code shows without being run. */
#pragma once

#include "check/segment/target.h"

/* Fills in the target's `entry_code`, `entry_calls`, `uses_sysret` and the switches of VERW and CLAC. */
void entry_code_survey(check_target *target, check_worker *worker);
