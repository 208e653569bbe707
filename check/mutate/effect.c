#include "check/mutate/effect.h"

term effect_differ(term a, term b)
{
    return term_not(term_equal(a, b));
}

void effect_add(segment *seg, effect_list *effects, effect found)
{
    if (!term_is_false(found.when))
        list_add(seg->pool, effects, found);
}

bool effect_excludes(const segment *seg, const effect *found, term condition)
{
    return segment_decide(seg, term_and(found->when, condition)) == ANSWER_UNSATISFIABLE;
}

bool effect_is_truncated(segment *seg, term pointer)
{
    term base = term_is_constant(pointer) ? pointer : place_of(seg->space, pointer).where->base;
    if (base->op == OP_ITE)
        return effect_is_truncated(seg, base->operand[1]) || effect_is_truncated(seg, base->operand[2]);
    return seg->entry->address >> 63 && (term_is_constant(base) ? pointer : base)->zeros >> 63 &&
           !place_of(seg->space, pointer).where->in_image;
}
