/* One spelling for one value, where the folding has not found it: a word that was rotated there and back,
 * say. */
#pragma once

#include "exec/memory/region.h"

/* If the solver shows that the value is always its one variable plus a constant, that sum. Otherwise the
 * value. */
term normalise(address_space *space, term value);
