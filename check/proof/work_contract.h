/* Proving a work contract, once for all the callers of its function. */
#pragma once

#include "check/proof/work_summary.h"

/* NULL if the profile gives no frame to call the function with. The arena owns it. */
const work_contract *work_contract_prove(arena *pool, const check_target *target, check_worker *worker,
                                         uint64_t function, bool is_given_work, advisor advice);
