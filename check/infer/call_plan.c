#include "check/infer/call_plan.h"

#include "check/infer/census.h"
#include "check/infer/entry_hints.h"
#include "check/infer/frame_inference.h"
#include "check/infer/irq_helper.h"
#include "check/infer/live_flags.h"
#include "check/infer/locals.h"
#include "check/proof/call.h"
#include "check/proof/callee.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "smt/term/rewrite.h"

enum { HELPER_SIZE = 64, LATE_WRITER_SIZE = 400, PROBE_BUDGET = 400, PROBE_DEPTH = 3, PROLOGUE_SIZE = 256 };

static const char ON_USERS_STACK[] =
    "this handler runs on a stack that the user chooses, and is not followed";

const census *callee_census(const segment *seg, uint64_t address)
{
    static const census unread = {0};
    if (!address || seg->target->rules->machine.enter_by_name == CHOICE_YES)
        return &unread;
    return census_of(seg->worker, address, seg->target->is_large ? PROLOGUE_SIZE : CENSUS_BUDGET);
}

/* In a large image, what a handler calls is left unread until a proof fails. */
static const census *glance(const segment *seg, uint64_t address)
{
    const bool is_spared =
        seg->target->is_large && (callee_is_inside_handler(seg) || list_has(seg->target->exit_work, address));
    return callee_census(seg, is_spared ? 0 : address);
}

static bool is_small(const census *seen)
{
    return seen->complete && seen->size <= PROLOGUE_SIZE;
}

static field_set hinted(refinement *entered, const void *key)
{
    return entered ? GPOINTER_TO_UINT(g_hash_table_lookup(entered, key)) : 0;
}

/* NULL, or what is missing. */
static const char *locate_frame(segment *seg, state *now, refinement *entered)
{
    if (layout_stated(seg))
        return layout_adopt_stated(seg, now);
    frame_layout layout;
    const frame_hints hints = {hinted(entered, REFINED_PADDING), hinted(entered, REFINED_OUTLYING)};
    term address = frame_infer(seg, now, hints, &layout);
    return address ? layout_adopt_inferred(seg, now, address, &layout)
                   : "no frame with the user's RIP was found at the first call; a profile's [frame] can say "
                     "where it is";
}

static bool is_called_by_patch(const segment *seg, const entered_call *call)
{
    return term_is_constant(call->return_address) &&
           patch_site_at(seg->target->kernel, call->return_address->value - 1);
}

/* What a feature patches into entry code is a mitigation, and no handler. So is all that it calls. */
static bool is_patched_in(const segment *seg)
{
    bool is_patched = seg->explored.at->site && !seg->explored.at->is_tail_call;
    for (const entered_call *each = seg->explored.calls; each; each = each->caller)
        is_patched = is_patched || is_called_by_patch(seg, each);
    return is_patched;
}

/* Its result becomes the stack on which the next callee runs. */
static bool moves_the_frame(const segment *seg)
{
    if (!result_becomes_stack(seg->explored.at))
        return false;
    const vertex *at = seg->explored.at->successors[0];
    while (at->decoded && at->decoded->flow == FLOW_NEXT)
        at = at->successors[0];
    return at->decoded && at->decoded->flow == FLOW_CALL;
}

static bool has_frame_to_find(const segment *seg, const state *now)
{
    return !now->frame_base && !(seg->entry->from_kernel && seg->entry->rule.via == VIA_RESUME);
}

static bool is_frame_built(segment *seg, state *now)
{
    return layout_stated(seg) ? layout_stated_is_built(seg, now)
                              : frame_infer(seg, now, (frame_hints){0}, &(frame_layout){0}) != NULL;
}

/* As when a stub calls the code that all vectors share. */
static bool has_saved_nothing(segment *seg, state *now)
{
    frame_layout layout = {0};
    return seg->entry->gate && !layout_stated(seg) && frame_infer(seg, now, (frame_hints){0}, &layout) &&
           !(layout.saved & (FIELD_BIT(FIELD_RIP) - 1) & ~FIELD_BIT(FIELD_RSP));
}

/* Calls are entered until the frame has been built: they are what builds it. */
static bool is_prologue(segment *seg, state *now, const callee *called)
{
    if (called->rule.prologue == CHOICE_YES)
        return true;
    if (called->effects.is_unbalanced)
        return !has_frame_to_find(seg, now) || glance(seg, called->address)->complete ||
               !is_frame_built(seg, now);
    if (!has_frame_to_find(seg, now) || callee_rule_assumes(&called->rule) || !called->effects.returns)
        return false;
    if (seg->explored.calls && seg->target->rules->machine.enter_by_name == CHOICE_YES &&
        !seg->entry->from_kernel)
        return true;
    return moves_the_frame(seg) || (called->effects.exits && has_saved_nothing(seg, now)) ||
           (is_small(glance(seg, called->address)) && (is_patched_in(seg) || !is_frame_built(seg, now)));
}

/* A stated frame is taken as it is, but not while the code that builds it is still running. */
static const char *find_frame(segment *seg, state *now, const callee *called, refinement *entered)
{
    if (seg->explored.calls && layout_stated(seg) && !layout_stated_is_built(seg, now))
        return NULL;
    const char *missing = locate_frame(seg, now, entered);
    return called->effects.returns ? missing : NULL;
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
    const census *seen = called->rule.interrupts ? callee_census(seg, called->address) : NULL;
    return seen && !called->rule.keeps && !called->rule.result && seg->work_flags && seen->complete &&
           seen->size <= HELPER_SIZE && (seen->stores || seen->sets_flags) &&
           now->word[GHOST_UNSEEN_WORK]->ones != UINT64_MAX;
}

static bool is_running(const segment *seg, uint64_t address)
{
    const entered_call *each = seg->explored.calls;
    while (each && each->target != address)
        each = each->caller;
    return each;
}

/* Entry code, and a stub in assembly that has no stack of its own, keep registers across a mitigation and all
 * that it calls. */
static bool is_mitigation(const segment *seg, const state *now, uint64_t target)
{
    const entered_call *stub = seg->explored.calls, *inner = NULL;
    for (; stub && stub->caller; stub = stub->caller)
        inner = stub;
    term height = inner ? term_with(OP_ADD, inner->entry_rsp, 8) : now->word[FIELD_RSP];
    const bool is_in_assembly = !stub || is_called_by_patch(seg, stub) || height == stub->entry_rsp;
    return is_in_assembly && is_patched_in(seg) && is_small(callee_census(seg, target));
}

/* A summary keeps its caller's stack, but for the words that it is seen to write. A small callee is not left
 * to that. */
static bool may_write_local(const segment *seg, const state *now, const census *seen)
{
    const unsigned most =
        state_interrupts_off(now) && !seg->target->is_large ? LATE_WRITER_SIZE : HELPER_SIZE;
    return seen->complete && seen->stores && seen->size <= most && locals_are_exposed(seg, now);
}

static bool is_needed(const segment *seg, const state *now, const callee *called, const call_site *call,
                      bool is_blamed)
{
    if (seg->mode == SEGMENT_PROBE) {
        const entered_call *calls = seg->explored.calls;
        return (!calls || calls->depth < PROBE_DEPTH) &&
               census_of(seg->worker, call->target, PROBE_BUDGET)->writes_msr;
    }
    const census *seen = glance(seg, call->target);
    /* Below a handler, following a whole tree of calls down to the instruction would give no answer at all.
     */
    const bool is_in_reach = seg->target->is_large || !seg->explored.calls || seen->size < CENSUS_BUDGET;
    if ((is_in_reach && callee_defies_summary(seg, now, called)) || may_raise_work(seg, now, called) ||
        is_mitigation(seg, now, call->target))
        return true;
    const bool only_keeps =
        !called->rule.result && !called->rule.interrupts && called->rule.returns != CHOICE_NO;
    if (callee_rule_assumes(&called->rule) && !called->rule.edits_frame &&
        !(is_blamed && only_keeps && seen->complete))
        return false;
    /* A recursive call is summarised, unless the summary would be wrong of it. */
    const bool may_repeat = !is_running(seg, call->target) || seen->fast_exit || seen->slow_exit;
    const bool writes_caller =
        seg->explored.calls && called->effects.words_at[FIELD_RSP] && seen->size <= HELPER_SIZE;
    return (call->is_tail && only_returns(seen)) ||
           ((writes_caller || may_write_local(seg, now, seen)) && may_repeat) || (is_blamed && may_repeat) ||
           is_machine_helper(seg, seen);
}

static bool has_key(refinement *entered, const void *key)
{
    return entered && g_hash_table_contains(entered, key);
}

static bool asks_for(refinement *entered, uint64_t address, unsigned *reason)
{
    *reason = entered ? GPOINTER_TO_UINT(g_hash_table_lookup(entered, GSIZE_TO_POINTER(address))) : 0;
    return *reason;
}

/* FRED's dispatcher jumps to the handler. */
static bool is_handler_running(const segment *seg)
{
    const entered_call *running = seg->explored.calls, *first = executor_first_call(&seg->explored);
    return running && (running == first || (seg->entry->is_fred && running->entry_rsp == first->entry_rsp));
}

/* The body of an interrupt's handler may do as it likes: its exit work comes after. */
static bool is_late(const segment *seg, const state *now, refinement *entered)
{
    unsigned reason;
    const entered_call *calls = seg->explored.calls;
    if ((seg->entry->from_kernel && !calls) || seg->mode == SEGMENT_PROBE || !state_interrupts_off(now))
        return false;
    const bool is_in_body = is_handler_running(seg) && !entry_is_call(seg->entry) &&
                            list_has(seg->target->exit_work, calls->target);
    return !is_in_body || now->word[GHOST_UNSEEN_WORK]->ones != UINT64_MAX || asks_for(entered, 0, &reason) ||
           callee_serves_system_call(seg, now);
}

static bool is_exit_works_helper(const segment *seg, const call_site *call)
{
    const entered_call *calls = seg->explored.calls;
    return calls && !seg->entry->from_kernel && list_has(seg->target->exit_work, calls->target) &&
           (irq_helper_is(seg->worker->text, call->target, ZYDIS_MNEMONIC_CLI) ||
            irq_helper_is(seg->worker->text, call->target, ZYDIS_MNEMONIC_STI));
}

static term paths_to_enter(segment *seg, const state *now, const call_site *call, bool is_entry_code,
                           unsigned reason)
{
    const callee *called = callee_at(seg, call->target);
    term asked = called->rule.enter ? formula_holds(seg, NULL, called->rule.enter, NULL, NULL) : NULL;
    const bool is_exit_work =
        (!seg->entry->from_kernel || seg->target->work_moves_machine) &&
        (callee_is_inside_handler(seg) ? list_has(seg->target->work_calls, seg->explored.at->address)
                                       : list_has(seg->target->exit_work, call->target)) &&
        !is_running(seg, call->target);
    if (!asked || (is_entry_code && !term_is_false(asked)))
        return segment_truth(seg, is_entry_code || is_exit_work || is_exit_works_helper(seg, call) ||
                                      is_needed(seg, now, called, call, reason));
    /* From the kernel, only what is entered on every machine matters: the rest is exit work. */
    return !seg->entry->from_kernel || term_is_constant(asked) ? asked : segment_truth(seg, false);
}

/* A summary loses every per-CPU and global word. Whether a handler that cannot be read whole does, by
 * switching tasks, is a guess unless interrupts are on. */
static void doubt_scratch(segment *seg, const state *now, const callee *called)
{
    const census *seen = callee_census(seg, called->address);
    if (scratch_with_user_rsp(seg, now) && state_interrupts_off(now) && !seen->complete &&
        seen->size > HELPER_SIZE)
        space_note_slack(
            seg->space, now->path,
            "this goes wrong if the handler overwrites the per-CPU or global word that holds the "
            "user's RSP, as a task switch would; if it cannot, name that word under [stable]");
}

/* A summary takes every handler to use the GS base that it finds. */
static void doubt_gs(segment *seg, const state *now, const callee *called)
{
    term on_users = term_and(now->path, segment_is(now->word[CPU_GS_BASE], seg->user_gs));
    if (!seg->swaps_gs || term_is_false(on_users))
        return;
    if (called->address && sets_gs_before_use(seg->worker, called->address))
        space_note_slack(seg->space, on_users,
                         arena_printf(seg->pool,
                                      "this goes wrong unless %s sees to the GS base itself, as its code "
                                      "seems to; if it does, waive that with a reason",
                                      called->name));
    else
        seg->handlers_lack_gs |= only_entries_use_gs(seg->target, seg->worker);
}

/* Each push may then have hit the words that it copies, so what is found there is no frame to go by. */
static bool gate_took_users_stack(segment *seg, const state *now)
{
    return seg->entry->rule.start[FIELD_RSP] && seg->entry->rule.via == VIA_INTERRUPT &&
           term_is_true(segment_from_user(seg, now->word[FIELD_RSP]));
}

static bool starts_function(const segment *seg, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(seg->target->kernel, address);
    return symbol && symbol->address == address && symbol->size;
}

/* Adopts the frame only if it is in a block. Entry code then need not call its handler. */
static call_plan plan_block(segment *seg, state *now, const call_site *call, refinement *entered)
{
    const uint64_t target = call->target;
    frame_layout layout;
    const bool may_be_handler =
        !target || (starts_function(seg, target) && !census_graph_exits(seg->worker, target));
    const frame_hints hints = {.outlying = call->is_interrupt ? hinted(entered, REFINED_OUTLYING) : 0};
    term address = may_be_handler ? frame_infer(seg, now, hints, &layout) : NULL;
    if (address && layout.in_block)
        locate_frame(seg, now, entered);
    return (call_plan){.entered = segment_truth(seg, false)};
}

static call_plan plan_call(void *context, segment *seg, state *now, const call_site *call)
{
    if (call->departs || call->is_interrupt)
        return plan_block(seg, now, call, context);
    const callee *called = callee_at(seg, call->target);
    const census *seen = glance(seg, call->target);
    unsigned reason = 0;
    if (call->target)
        asks_for(context, call->target, &reason);
    const bool returns_frame = has_key(context, REFINED_RETURNED(seg->explored.at->address));
    const bool builds_frame =
        !returns_frame && (reason == ENTER_AS_ENTRY_CODE || is_prologue(seg, now, called));
    const bool may_be_handler = !builds_frame && !seg->explored.calls &&
                                (!seen->complete || !seg->summaries.count) && called->effects.stores &&
                                !called->effects.exits;
    call_plan plan = {.entered = segment_truth(seg, false), .is_late = is_late(seg, now, context)};
    plan.is_hopeful = has_key(context, REFINED_HOPEFUL);
    plan.returns_frame = returns_frame;
    plan.edits_frame = reason == ENTER_FOR_EFFECTS || may_raise_work(seg, now, called) ||
                       (!reason && may_be_handler && callee_defies_summary(seg, now, called));
    if (callee_fixed_target(seg, call) && (!returns_frame || callee_defies_summary(seg, now, called)))
        plan.entered = paths_to_enter(seg, now, call, builds_frame, reason);
    const bool is_helper = now->frame_base
                               ? seen->complete || called->effects.exits
                               : !reason && !may_be_handler && !called->rule.enter && is_small(seen);
    plan.is_entry_code = builds_frame || (is_helper && term_is_true(plan.entered) && !plan.edits_frame);
    if (!plan.is_entry_code && has_frame_to_find(seg, now) && gate_took_users_stack(seg, now)) {
        plan.refusal = ON_USERS_STACK;
    } else if (!plan.is_entry_code && has_frame_to_find(seg, now)) {
        plan.refusal = find_frame(seg, now, called, context);
        doubt_scratch(seg, now, called);
        doubt_gs(seg, now, called);
    }
    /* Every store may then hit every word, and nothing more would be learnt in the time that takes. */
    if (seg->target->is_large && !plan.is_entry_code && !plan.refusal &&
        term_is_true(segment_from_user(seg, now->word[FIELD_RSP])))
        plan.refusal = ON_USERS_STACK;
    if (has_key(context, REFINED_BLIND) && !plan.refusal && !seg->explored.calls && !seen->complete &&
        !term_is_true(plan.entered))
        plan.refusal =
            "no loop on the work flags was found, so this handler is not followed to its last CLI; check "
            "`work-flags`, or name the way to the loop with `enter = yes` under [call NAME]";
    return plan;
}

advisor call_planner(refinement *entered)
{
    return (advisor){.plan_call = plan_call, .context = entered};
}

static call_plan enter_listed(void *context, segment *seg, state *now G_GNUC_UNUSED, const call_site *call)
{
    const address_list *callees = context;
    return (call_plan){.entered = segment_truth(seg, list_has(*callees, call->target))};
}

advisor call_enterer(address_list *callees)
{
    return (advisor){.plan_call = enter_listed, .context = callees};
}
