/* Raising an entry's goals, and discharging them. */
#pragma once

#include "check/proof/entry.h"

/* Runs the entry's segments, which the result keeps, and decides every goal that they raise. */
entry_result *entry_prove(const check_target *target, check_worker *worker, const entry_point *entry,
                          advisor advice);
