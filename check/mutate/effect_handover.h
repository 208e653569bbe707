/* What the first handler gets from a mutant, beside what it gets from the original. */
#pragma once

#include "check/mutate/effect.h"

/* Of a segment that ends at that handler. */
void effect_handover_compare(effect_list *effects, segment *seg);
