/* Proving the code from a cut point on. */
#pragma once

#include "check/proof/cut_assertion.h"
#include "check/proof/work_summary.h"

/* `pioneer` is an entry whose paths ran that code whole, and that has its segments. It gives the frame's
 * layout, and shows that the exits can be reached. NULL unless all of the code is proved. The arena owns the
 * result. */
cut_point *cut_point_prove(arena *pool, const entry_result *pioneer, uint64_t address);
/* Lets the runs to the cut point summarise the contract's function, if the pioneer has entered it and is
 * proved. */
void cut_point_add_contract(arena *pool, cut_point *cut, const entry_result *pioneer,
                            const work_contract *contract);
