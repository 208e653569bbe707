#include "review/effect.h"

const char *effect_name(effect value)
{
    static const char *const NAMES[] = {[EFFECT_NONE] = "none",
                                        [EFFECT_BETTER] = "better",
                                        [EFFECT_UNKNOWN] = "unknown",
                                        [EFFECT_WORSE] = "worse"};
    return NAMES[value];
}

void effect_set(node *finding, effect value)
{
    node_set(finding, "effect", effect_name(value));
    node_worsen(finding->parent, value == EFFECT_WORSE     ? VERDICT_REFUTED
                                 : value == EFFECT_UNKNOWN ? VERDICT_UNKNOWN
                                                           : VERDICT_PROVED);
}
