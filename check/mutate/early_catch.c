#include "check/mutate/early_catch.h"

#include "check/infer/call_plan.h"
#include "check/proof/run.h"
#include "check/proof/waivers.h"
#include "check/segment/frame_layout.h"

/* Refinement may take any other callee for entry code, and so withdraw the refutation. */
static bool is_surely_handler(const segment *seg, const event *each)
{
    const handover *call = event_is_note(each, NOTE_HANDOVER) ? each->detail : NULL;
    return call && call->is_first &&
           (!each->at->decoded || !each->at->decoded->is_direct || layout_argument(seg, each->snapshot) ||
            !callee_census(seg, call->handler)->complete);
}

static bool is_refuted(segment *seg, obligation which)
{
    goal claim = {0};
    violation_list found = {0}, doubts = {0};
    SEGMENT_EACH(each, seg) {
        if (is_surely_handler(seg, each))
            DEFINITIONS[which]->at_handover(&(violation_search){seg, each, NULL, &found});
    }
    term owed = waivers_apply(&claim, &(violation_search){seg, .found = &doubts}, seg->entry->address,
                              segment_truth(seg, true), which);
    EACH(each, found)
        each->when = term_and(each->when, owed);
    goal_discharge(&claim, found, seg->pool);
    return claim.status == GOAL_REFUTED && !seg->error;
}

obligation early_catch(const check_target *target, check_worker *worker, const entry_point *entry,
                       advisor advice)
{
    g_autoptr(segment) seg = segment_run(target, worker, entry, SEGMENT_TO_HANDLER, advice);
    for (obligation each = EXIT_OBLIGATION_COUNT; each < FIRST_GATE_OBLIGATION && !seg->error; each++) {
        if (DEFINITIONS[each]->at_handover && is_refuted(seg, each))
            return each;
    }
    return OBLIGATION_COUNT;
}
