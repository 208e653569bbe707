/* Proposing a cut point, from the first entry that one could serve. */
#pragma once

#include "check/proof/cut_point.h"

/* `pioneer` has its segments. NULL if no place was found from which the rest is proved. */
const cut_point *shared_exit_find(arena *pool, const entry_result *pioneer);
/* The entry's proof up to the cut point; NULL if it must be run whole. */
entry_result *shared_exit_prove(const check_target *target, check_worker *worker, const entry_point *entry,
                                const cut_point *cut, const entry_result *pioneer);
