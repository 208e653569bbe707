/* Raising an entry's goals, and discharging them. */
#pragma once

#include "check/proof/entry.h"

/* Runs the entry's segments, which the result keeps, and decides every goal that they raise. */
entry_result *entry_prove(const check_target *target, check_worker *worker, const entry_point *entry,
                          advisor advice);

/* Adds a doubt for each path that was not followed to its end, or that belies a premise. */
void discharge_find_unfinished(segment *seg, violation_list *found);
/* Gives the result a segment's error and premises. */
void discharge_take_over(entry_result *result, segment *seg);
