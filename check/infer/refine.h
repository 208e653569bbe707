/* Choosing the callees to enter. All are summarised at first; if that proves nothing, those on whose results
 * the exit decision rests are entered, and then theirs. */
#pragma once

#include "check/proof/entry.h"

/* The last of as many proofs of the entry as it takes. The result keeps its segments. */
entry_result *refine_entry(const check_target *target, check_worker *worker, const entry_point *entry);
