#include "check/obligations/saves.h"

#include "check/segment/formula.h"

static void apply_section(segment *seg, saved_state *expected, const saves_rule *stated)
{
    term applies = stated->condition ? formula_holds(seg, &stated->head, stated->condition, NULL, &seg->user)
                                     : segment_truth(seg, true);
    term bits =
        stated->bits ? formula_value(seg, NULL, stated->bits, NULL, NULL) : segment_word(seg, UINT64_MAX);
    if (!applies || !bits)
        return;
    segment_rely_on(seg, &stated->head);
    for (field each = 0; each < FIELD_COUNT; each++) {
        term value = stated->holds[each]
                         ? formula_value(seg, &stated->head, stated->holds[each], NULL, &seg->user)
                         : NULL;
        expected->wanted.word[each] =
            value ? term_ite(applies, value, expected->wanted.word[each]) : expected->wanted.word[each];
        if (stated->loses & FIELD_BIT(each))
            expected->excused[each] =
                term_ite(applies, term_binary(OP_OR, expected->excused[each], bits), expected->excused[each]);
    }
}

void saves_apply(segment *seg, uint64_t handler, saved_state *expected)
{
    EACH(stated, seg->target->rules->saves) {
        if (segment_applies(seg, stated->entries) &&
            (!stated->calls ||
             (handler && profile_matches(stated->calls, target_symbol(seg->target, handler)))))
            apply_section(seg, expected, stated);
    }
}
