#include "check/infer/call_plan.h"

#include "check/infer/census.h"
#include "check/infer/frame_inference.h"
#include "check/proof/callee.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"

enum { HELPER_SIZE = 64, PROBE_BUDGET = 400, PROBE_DEPTH = 3, PROLOGUE_SIZE = 256 };

const census *callee_census(const segment *seg, uint64_t address)
{
    static const census unread = {0};
    return address && seg->target->rules->machine.enter_by_name != CHOICE_YES
               ? census_of(seg->worker, address, CENSUS_BUDGET)
               : &unread;
}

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
    if (called->rule.prologue == CHOICE_YES || called->effects.is_unbalanced)
        return true;
    if (seg->entry->from_kernel || now->frame_base)
        return false;
    if (seg->explored.calls && seg->target->rules->machine.enter_by_name == CHOICE_YES)
        return true;
    const char *missing = locate_frame(seg, now);
    if (missing && callee_census(seg, called->address)->complete &&
        callee_census(seg, called->address)->size <= PROLOGUE_SIZE)
        return true;
    *refusal = missing;
    return false;
}

/* The premise that a callee leaves the machine alone is best not asked of a small one that plainly does not.
 * One that stores, and is the first to be called, is the handler. */
static bool is_machine_helper(const segment *seg, const census *seen)
{
    return seen->complete && seen->size <= HELPER_SIZE &&
           (seen->stores ? seen->is_privileged && seg->summaries.count
                         : seen->is_privileged || seen->sets_flags);
}

/* Such as the thunk that a compiler jumps to in place of RET. */
static bool only_returns(const census *seen)
{
    return seen->complete && seen->returns && !seen->stores && !(seen->written & ~FIELD_BIT(FIELD_RSP));
}

/* That a helper after the test for work leaves interrupts off says nothing of what it stores. */
static bool may_raise_work(const segment *seg, const state *now, const callee *called)
{
    const census *seen = callee_census(seg, called->address);
    return called->rule.interrupts && !called->rule.keeps && !called->rule.result && seg->work_flags &&
           seen->complete && seen->size <= HELPER_SIZE && (seen->stores || seen->sets_flags) &&
           now->word[GHOST_UNSEEN_WORK]->ones != UINT64_MAX;
}

static bool is_running(const segment *seg, uint64_t address)
{
    const entered_call *each = seg->explored.calls;
    while (each && each->target != address)
        each = each->caller;
    return each;
}

static bool is_needed(const segment *seg, const state *now, const callee *called, const call_site *call,
                      bool is_blamed)
{
    if (seg->mode == SEGMENT_PROBE) {
        const entered_call *calls = seg->explored.calls;
        return (!calls || calls->depth < PROBE_DEPTH) &&
               census_of(seg->worker, call->target, PROBE_BUDGET)->writes_msr;
    }
    const census *seen = callee_census(seg, call->target);
    if (callee_defies_summary(seg, now, called) || may_raise_work(seg, now, called))
        return true;
    if (callee_rule_assumes(&called->rule) && !called->rule.edits_frame)
        return false;
    /* A recursive call is summarised, unless the summary would be wrong of it. */
    const bool may_repeat = !is_running(seg, call->target) || seen->fast_exit || seen->slow_exit;
    const bool writes_caller =
        seg->explored.calls && called->effects.words_at[FIELD_RSP] && seen->size <= HELPER_SIZE;
    return (call->is_tail && only_returns(seen)) || (writes_caller && may_repeat) ||
           (is_blamed && may_repeat) || is_machine_helper(seg, seen);
}

static call_plan plan_call(void *context, segment *seg, state *now, const call_site *call)
{
    refinement *entered = context;
    const callee *called = callee_at(seg, call->target);
    const unsigned reason =
        entered ? GPOINTER_TO_UINT(g_hash_table_lookup(entered, GSIZE_TO_POINTER(call->target))) : 0;
    call_plan plan = {.entered = segment_truth(seg, false)};
    const bool builds_frame = is_prologue(seg, now, called, &plan.refusal);
    const census *seen = callee_census(seg, call->target);
    const bool may_be_handler = !builds_frame && !seg->explored.calls &&
                                (!seen->complete || !seg->summaries.count) && called->effects.stores &&
                                !called->effects.exits;
    plan.edits_frame = reason == ENTER_FOR_EFFECTS || may_raise_work(seg, now, called) ||
                       (!reason && may_be_handler && callee_defies_summary(seg, now, called));
    if (!callee_fixed_target(seg, call))
        return plan;
    term asked = called->rule.enter ? formula_holds(seg, NULL, called->rule.enter, NULL, NULL) : NULL;
    if (!asked || (builds_frame && !term_is_false(asked)))
        plan.entered = segment_truth(seg, builds_frame || is_needed(seg, now, called, call, reason));
    /* From the kernel, only what is entered on every machine matters: the rest is exit work. */
    else if (!seg->entry->from_kernel || term_is_constant(asked))
        plan.entered = asked;
    return plan;
}

advisor call_planner(refinement *entered)
{
    return (advisor){.plan_call = plan_call, .context = entered};
}
