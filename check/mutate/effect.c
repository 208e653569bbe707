#include "check/mutate/effect.h"

void effect_add(GArray *effects, effect found)
{
    if (!term_is_false(found.when))
        g_array_append_val(effects, found);
}
