/* Finding the effects of a mutant. */
#pragma once

#include "check/mutate/effect.h"

/* Of a segment whose code runs a mutant beside the original. If no effect's condition can hold, the two end
 * in the same state. The segment owns the list. */
effect_list effects_of(segment *seg);
