#include "review/helpers.h"

#include "check/infer/call_plan.h"
#include "check/proof/run.h"

enum { LARGEST_HELPER = 200, DEEPEST_HELPER = 4 };

static bool is_last_call(const segment *seg, const event *call)
{
    SEGMENT_EACH(each, seg) {
        if (each > call && event_is_note(each, NOTE_HANDOVER) && term_may_meet(each->path, call->path))
            return false;
    }
    return true;
}

static bool calls_helper(const segment *seg, const event *each)
{
    const instruction *decoded = event_is_note(each, NOTE_HANDOVER) ? each->at->decoded : NULL;
    if (!decoded || !decoded->is_direct || list_has(seg->entered, decoded->target))
        return false;
    const census *seen = callee_census(seg, decoded->target);
    return seen->complete && seen->returns && !seen->stores && seen->size > 1 &&
           seen->size <= LARGEST_HELPER &&
           !(((const handover *)each->detail)->is_first && is_last_call(seg, each));
}

static bool add_helpers(const segment *seg, refinement *entered)
{
    bool added = false;
    SEGMENT_EACH(each, seg) {
        if (calls_helper(seg, each))
            added |= g_hash_table_insert(entered, GSIZE_TO_POINTER(each->at->decoded->target),
                                         GUINT_TO_POINTER(ENTER_AS_ENTRY_CODE));
    }
    return added;
}

static bool is_whole(const segment *seg)
{
    SEGMENT_EACH(each, seg) {
        if (event_is_unfinished(each) && segment_decide(seg, each->path) != ANSWER_UNSATISFIABLE)
            return false;
    }
    return !seg->error;
}

static void copy_choice(void *address, void *reason, void *entered)
{
    g_hash_table_insert(entered, address, reason);
}

segment *helpers_enter(const segment *seg)
{
    refinement *entered = arena_table(seg->pool, NULL, NULL);
    if (seg->advice.context)
        g_hash_table_foreach(seg->advice.context, copy_choice, entered);
    advisor advice = call_planner(entered);
    advice.cut = seg->advice.cut;
    segment *best = NULL;
    for (unsigned round = 0; round < DEEPEST_HELPER && add_helpers(best ? best : seg, entered); round++) {
        g_autoptr(segment) deeper = segment_run(seg->target, seg->worker, seg->entry, seg->mode, advice);
        if (!is_whole(deeper))
            break;
        segment_free(best);
        best = g_steal_pointer(&deeper);
    }
    return best;
}
