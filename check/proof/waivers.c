#include "check/proof/waivers.h"

#include "check/segment/formula.h"

/* When the waiver lifts the obligation at this exit. */
static term lifts(const segment *seg, const waiver *stated, uint64_t address, obligation which)
{
    if (!(stated->obligations >> which & 1) || !segment_applies(seg, stated->entries))
        return segment_truth(seg, false);
    if (stated->exits)
        return segment_truth(seg, profile_matches(stated->exits, target_symbol(seg->target, address)));
    return stated->through ? segment_noted(seg, NOTE_WAIVED, stated) : segment_truth(seg, true);
}

term waivers_apply(goal *claim, const violation_search *search, uint64_t address, term taken,
                   obligation which)
{
    segment *seg = search->seg;
    term owed = taken;
    EACH(each, seg->target->rules->waivers) {
        term lifted = lifts(seg, each, address, which);
        term holds =
            each->condition && !term_is_false(lifted)
                ? formula_holds(seg, NULL, each->condition, state_copy(seg->space, seg->initial), &seg->user)
                : NULL;
        lifted = holds ? term_and(lifted, holds) : lifted;
        if (!term_may_meet(taken, lifted))
            continue;
        owed = term_and(owed, term_not(lifted));
        if (each->unknown == CHOICE_YES) {
            violation_add_doubt(search, segment_truth(seg, true), each->head.reason);
        } else {
            claim->waiver = each;
            segment_rely_on(seg, &each->head);
        }
    }
    return owed == taken ? segment_truth(seg, true) : owed;
}
