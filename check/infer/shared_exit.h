/* Proposing a cut point, and contracts on the way there, from the first entries that it could serve. */
#pragma once

#include "check/proof/cut_point.h"

/* `pioneer` has its segments. NULL if no place was found from which the rest is proved. */
cut_point *shared_exit_find(arena *pool, const entry_result *pioneer);
/* Proves contracts for the work loops that an entry has run. False if another entry is worth trying. */
bool shared_exit_find_work(arena *pool, cut_point *cut, const entry_result *pioneer);
/* The entry's proof up to the cut point; NULL if it must be run whole. */
entry_result *shared_exit_prove(const check_target *target, check_worker *worker, const entry_point *entry,
                                const cut_point *cut, const entry_result *pioneer);
