#include "check/mutate/effect.h"

void effect_add(segment *seg, effect_list *effects, effect found)
{
    if (!term_is_false(found.when))
        list_add(seg->pool, effects, found);
}
