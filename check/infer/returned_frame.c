#include "check/infer/returned_frame.h"

#include "check/infer/entry_hints.h"
#include "check/infer/handler_result.h"
#include "check/proof/callee.h"
#include "check/proof/other_frame.h"
#include "check/proof/run.h"
#include "check/proof/summary.h"

/* From kernel mode the handler may return a user's frame, which only a run from user mode speaks of. */
static bool is_called_from_user(const segment *seg, uint64_t call)
{
    entry_point entry = *seg->entry;
    entry.from_kernel = false;
    g_autoptr(GHashTable) proposed = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(proposed, REFINED_RETURNED(call), GUINT_TO_POINTER(true));
    g_autoptr(segment) run =
        segment_run(seg->target, seg->worker, &entry, SEGMENT_TO_HANDLER, call_planner(proposed));
    SEGMENT_EACH(each, run) {
        if (event_is_note(each, NOTE_HANDOVER) && each->at->address == call)
            return segment_decide(run, each->path) == ANSWER_SATISFIABLE;
    }
    return false;
}

static bool returns_frame(const segment *seg, uint64_t handler)
{
    const call_rule *stated = &callee_at(seg, handler)->rule;
    if (stated->result)
        return rule_gives_any_frame(stated);
    return handler && !seg->target->is_large &&
           handler_result_evidence(seg->target, seg->worker, handler) == FRAME_SEEN;
}

static bool propose(refinement *entered, const segment *seg, uint64_t call, uint64_t handler)
{
    return !g_hash_table_contains(entered, REFINED_RETURNED(call)) &&
           result_becomes_stack(code_cfg(seg->worker->text, call, false)->order[0]) &&
           returns_frame(seg, handler) && (!seg->entry->from_kernel || is_called_from_user(seg, call)) &&
           g_hash_table_insert(entered, REFINED_RETURNED(call), GUINT_TO_POINTER(true));
}

static bool propose_entered(refinement *entered, const segment *seg)
{
    bool is_added = false;
    const cfg *graph = code_cfg(seg->worker->text, seg->entry->address, false);
    for (unsigned i = 0; i < graph->count; i++) {
        const instruction *call = graph->order[i]->decoded;
        if (call && call->flow == FLOW_CALL && call->is_direct && list_has(seg->entered, call->target))
            is_added |= propose(entered, seg, call->address, call->target);
    }
    return is_added;
}

bool propose_returned_frames(refinement *entered, const segment *seg)
{
    bool is_added = !seg->target->is_large &&
                    other_frame_may_be_returned(seg, seg->layouts.count ? seg->layouts.at[0] : NULL) &&
                    propose_entered(entered, seg);
    EACH(call, seg->summaries) {
        if (!seg->target->is_large || rule_gives_any_frame(&callee_at(seg, call->target)->rule))
            is_added |= propose(entered, seg, call->from, call->target);
    }
    return is_added;
}
