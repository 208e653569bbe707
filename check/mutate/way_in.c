#include "check/mutate/way_in.h"

bool way_in_ends(const event *each)
{
    const handover *call = event_is_note(each, NOTE_HANDOVER) ? each->detail : NULL;
    return call && (call->is_first || (!call->returns && !each->snapshot->frame_base));
}

term *way_in_conditions(const segment *seg)
{
    term *conditions = g_new0(term, seg->explored.log.count);
    term never = segment_truth(seg, false), ahead[] = {never, never, never};
    for (unsigned i = seg->explored.log.count; i-- > 0;) {
        const event *each = &seg->explored.log.at[i];
        if (way_in_ends(each))
            ahead[each->side] = term_or(ahead[each->side], each->path);
        term when = term_and(each->path, ahead[each->side]);
        conditions[i] = term_is_false(when) ? NULL : when;
    }
    return conditions;
}

bool way_in_plan_call(advisor advice, segment *seg, state *now, const call_site *call, call_plan *plan)
{
    const bool had_frame = now->frame_base;
    *plan = advice.plan_call(advice.context, seg, now, call);
    return now->frame_base && !had_frame;
}
