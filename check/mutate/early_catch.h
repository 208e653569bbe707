/* Refuting a mutant on a run that ends at the first handler. */
#pragma once

#include "check/segment/segment.h"

/* The obligation of the entry that a whole check would refute too; or OBLIGATION_COUNT, which says nothing.
 */
obligation early_catch(const check_target *target, check_worker *worker, const entry_point *entry,
                       advisor advice);
