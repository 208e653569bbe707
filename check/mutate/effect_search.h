/* Finding the effects of a mutant at the exits, and where only one side gets to its end. */
#pragma once

#include "check/mutate/effect.h"

/* Of a segment whose code runs a mutant beside the original. If no effect's condition can hold, the two end
 * in the same state. The segment owns the list. */
void effect_search(effect_list *effects, segment *seg);
/* Compares CR3, the FS base and the GS base that is swapped away, where `both` holds. */
void effect_search_other_bases(effect_list *effects, segment *seg, const state *original, const state *mutant,
                               term both);
