#include "check/infer/call_plan.h"

#include "check/infer/frame_inference.h"
#include "check/proof/callee.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"

enum { HELPER_SIZE = 64, PROBE_BUDGET = 400, PROBE_DEPTH = 3, PROLOGUE_SIZE = 256 };

/* NULL, or what is missing. */
static const char *locate_frame(segment *seg, state *now)
{
    if (layout_stated(seg))
        return layout_adopt_stated(seg, now);
    frame_layout layout = {0};
    term address = frame_infer(seg, now, &layout);
    return address ? layout_adopt_inferred(seg, now, address, &layout)
                   : "the user's RIP is not on the stack at the first call; a profile's [frame] can say "
                     "where it is";
}

/* Calls are entered until the frame has been built: they are what builds it. */
static bool is_prologue(segment *seg, state *now, const callee *called, const char **refusal)
{
    if (called->rule.prologue == CHOICE_YES || called->seen.is_unbalanced)
        return true;
    if (seg->entry->from_kernel || now->frame_base)
        return false;
    if (seg->explored.calls && seg->target->rules->machine.enter_by_name == CHOICE_YES)
        return true;
    const char *missing = locate_frame(seg, now);
    if (missing && called->seen.complete && called->seen.size <= PROLOGUE_SIZE)
        return true;
    *refusal = missing;
    return false;
}

/* A summary says that GS is kept and has no way to turn interrupts off, so it would be wrong of these. */
static bool is_machine_helper(const callee_effects *seen)
{
    return seen->complete && seen->is_privileged && !seen->stores && seen->size <= HELPER_SIZE;
}

/* Such as the thunk that a compiler jumps to in place of RET. */
static bool only_returns(const callee_effects *seen)
{
    return seen->complete && seen->returns && !seen->stores && !(seen->written & ~FIELD_BIT(FIELD_RSP));
}

static bool is_running(const segment *seg, uint64_t address)
{
    const entered_call *each = seg->explored.calls;
    while (each && each->target != address)
        each = each->caller;
    return each;
}

static bool is_needed(const segment *seg, const callee *called, const call_site *call, bool is_blamed)
{
    if (seg->mode == SEGMENT_PROBE) {
        const entered_call *calls = seg->explored.calls;
        return (!calls || calls->depth < PROBE_DEPTH) &&
               callee_effects_of(seg->worker->text, call->target, PROBE_BUDGET).writes_msr;
    }
    if (callee_rule_assumes(&called->rule) && !called->rule.edits_frame)
        return false;
    /* A recursive call is summarised, unless the summary would be wrong of it. */
    const bool may_repeat =
        !is_running(seg, call->target) || called->seen.fast_exit || called->seen.slow_exit;
    return (call->is_tail && only_returns(&called->seen)) || (is_blamed && may_repeat) ||
           is_machine_helper(&called->seen) || called->seen.swaps_gs % 2;
}

static call_plan plan_call(void *context, segment *seg, state *now, const call_site *call)
{
    refinement *entered = context;
    const callee *called = callee_at(seg, call->target);
    const unsigned reason =
        entered ? GPOINTER_TO_UINT(g_hash_table_lookup(entered, GSIZE_TO_POINTER(call->target))) : 0;
    call_plan plan = {segment_truth(seg, false), reason == ENTER_FOR_INTERRUPTS, NULL};
    const bool builds_frame = is_prologue(seg, now, called, &plan.refusal);
    if (!callee_fixed_target(seg, call))
        return plan;
    term asked = called->rule.enter ? formula_holds(seg, NULL, called->rule.enter, NULL, NULL) : NULL;
    if (!asked || (builds_frame && !term_is_false(asked)))
        plan.entered = segment_truth(seg, builds_frame || is_needed(seg, called, call, reason));
    /* From the kernel, only what is entered on every machine matters: the rest is exit work. */
    else if (!seg->entry->from_kernel || term_is_constant(asked))
        plan.entered = asked;
    return plan;
}

advisor call_planner(refinement *entered)
{
    return (advisor){plan_call, entered};
}
