/* Inside smt/: satisfying easy formulas without Z3. A guess counts only once it has been evaluated. */
#pragma once

#include "smt/term/model.h"

/* Changes `values` until all the formulas hold, or gives up, which says nothing of whether they can. */
void guess(model *values, const term *formulas, size_t count);
