#include "check/proof/callee.h"

#include "check/obligations/violation.h"
#include "check/proof/summary.h"
#include "check/segment/frame_layout.h"

enum { CALLEE_BUDGET = 4000, LATE_CALLEE_BUDGET = 400 };

bool callee_rule_assumes(const call_rule *stated)
{
    return stated->result || stated->returns == CHOICE_NO || stated->interrupts || stated->edits_frame ||
           stated->keeps;
}

static callee_effects read_callee(const segment *seg, uint64_t address, unsigned budget)
{
    const check_worker *worker = seg->worker;
    return callee_effects_of(worker->text, address, budget, worker->effects, worker->pool);
}

const callee *callee_at(const segment *seg, uint64_t address)
{
    check_worker *worker = seg->worker;
    const profile *rules = seg->target->rules;
    callee *known = g_hash_table_lookup(worker->callees, GSIZE_TO_POINTER(address));
    if (known)
        return known;
    known = ARENA_NEW(worker->pool, callee, 1);
    known->address = address;
    known->name = address ? target_locate(seg->target, worker->pool, address) : "indirect";
    /* A call into the middle of a function is that function's own business. */
    const char *symbol = address ? target_symbol(seg->target, address) : NULL;
    symbol = symbol ? symbol : known->name;
    known->rule = profile_call(rules, symbol);
    EACH(stated, rules->calls) {
        if (callee_rule_assumes(stated) && profile_matches(stated->symbols, symbol))
            list_add(worker->pool, &known->assumed, &stated->head);
    }
    known->effects = address && rules->machine.enter_by_name != CHOICE_YES
                         ? read_callee(seg, address, CALLEE_BUDGET)
                         : CALLEE_UNREAD;
    known->effects.disturbs_machine |= known->effects.loads_fixed_cr3 && rules->machine.user_cr3;
    g_hash_table_insert(worker->callees, GSIZE_TO_POINTER(address), known);
    return known;
}

const char *callee_defies_summary(const segment *seg, const state *now, const callee *called)
{
    int64_t offset;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (called->effects.flags_through & FIELD_BIT(each) &&
            layout_holds(seg, now, now->word[each], &offset))
            return "this callee loads the flags from the frame, and it could not be entered";
    }
    if (called->effects.is_unbalanced)
        return "this callee does not return to its caller with the stack as it was, and it could not be "
               "entered";
    if (called->effects.moves_gs)
        return "this callee may return with another GS base, and it could not be entered";
    return called->effects.disturbs_machine ? "this callee changes CR3, an MSR, a selector, a system flag or "
                                              "the user's GS base, and it could not be entered"
                                            : NULL;
}

uint64_t callee_fixed_target(const segment *seg, const call_site *call)
{
    const patch_site *site = seg->explored.at->site;
    return site && site->retargeted ? 0 : call->target;
}

bool callee_may_edit_frame(const segment *seg)
{
    for (const entered_call *each = seg->explored.calls; each; each = each->caller) {
        if (callee_at(seg, each->target)->rule.edits_frame == EDITS_INSIDE ||
            list_has(seg->editors, each->target))
            return true;
    }
    return false;
}

static void note_summary(segment *seg, state *now, const callee *called)
{
    event *logged = segment_note(seg, now, NOTE_SUMMARISED, NULL);
    logged->snapshot = state_copy(seg->space, now);
    logged->detail = called;
}

void callee_havoc_frame(segment *seg, state *now)
{
    if (now->frame_base && seg->mode == SEGMENT_ANY_FRAME) {
        layout_rewrite(seg, now);
        note_summary(seg, now, NULL);
    }
}

/* An STI of the explored code's own stays in force. */
static term callees_left_off(term enabled)
{
    if (enabled->op == OP_ITE)
        return term_ite(enabled->operand[0], callees_left_off(enabled->operand[1]),
                        callees_left_off(enabled->operand[2]));
    return term_like(enabled, enabled->ones);
}

static void prepare_to_enter(segment *seg, state *now, uint64_t address, const call_plan *plan)
{
    const callee *called = callee_at(seg, address);
    list_include(seg->pool, &seg->entered, address);
    if (plan->edits_frame)
        list_include(seg->pool, &seg->editors, address);
    if (called->rule.interrupts == INTERRUPTS_OFF_BEFORE)
        now->word[CPU_IF] = callees_left_off(now->word[CPU_IF]);
    if ((called->rule.edits_frame == EDITS_BEFORE || plan->edits_frame) &&
        !term_is_false(term_and(plan->entered, now->path)))
        callee_havoc_frame(seg, now);
}

/* What a handler stores in the frame is meant; what the entry's own routines store is not. */
static bool is_inside_handler(const segment *seg)
{
    for (const entered_call *each = seg->explored.calls; each; each = each->caller) {
        if (each->has_frame && callee_at(seg, each->target)->rule.prologue != CHOICE_YES)
            return true;
    }
    return false;
}

term callee_enters(void *context, state *now, const call_site *call)
{
    segment *seg = context;
    const bool had_frame = now->frame_base;
    call_plan plan = {.entered = segment_truth(seg, false)};
    if (seg->advice.plan_call)
        plan = seg->advice.plan_call(seg->advice.context, seg, now, call);
    if (plan.refusal) {
        path_end(&seg->explored, now, NULL, END_INCOMPLETE, plan.refusal);
        return plan.entered;
    }
    if (now->frame_base && !(had_frame && is_inside_handler(seg)))
        obligations_step(seg, now, (transition){.kind = AT_FRAME});
    if (now->frame_base && !had_frame)
        layout_take_reference(seg, now);
    EACH(head, callee_at(seg, call->target)->assumed)
        segment_rely_on(seg, *head);
    if (!callee_fixed_target(seg, call) || term_is_false(plan.entered))
        return segment_truth(seg, false);
    prepare_to_enter(seg, now, call->target, &plan);
    return plan.entered;
}

/* A profile that enters callees by name has only those read that run between the test of the work flags and
 * the exit. */
static bool is_late_by_name(const segment *seg, const state *now, const callee *called)
{
    return seg->target->rules->machine.enter_by_name == CHOICE_YES && !called->rule.interrupts &&
           seg->explored.calls && state_interrupts_off(now) &&
           now->word[GHOST_UNSEEN_WORK]->ones != UINT64_MAX;
}

static callee_effects with_interrupts_kept(callee_effects effects)
{
    effects.enables_interrupts = false;
    effects.interrupts = IF_KEPT;
    return effects;
}

void callee_summarise(void *context, state *now, const call_site *call)
{
    segment *seg = context;
    const callee *called = callee_at(seg, call->target);
    const uint64_t address = callee_fixed_target(seg, call);
    list_add(seg->pool, &seg->summaries,
             {seg->explored.at->address, call->target, state_copy(seg->space, now), {0}});
    callee_effects effects = address ? called->effects : CALLEE_UNREAD;
    if (seg->mode != SEGMENT_PROBE && callee_defies_summary(seg, now, called))
        path_end(&seg->explored, now, NULL, END_INCOMPLETE, callee_defies_summary(seg, now, called));
    if (called->rule.returns == CHOICE_NO || !effects.returns)
        path_end(&seg->explored, now, NULL, END_NO_RETURN, NULL);
    if (called->rule.edits_frame == EDITS_ALWAYS && seg->mode == SEGMENT_UNTOUCHED && !path_is_over(now)) {
        seg->met_editor = true;
        path_end(&seg->explored, now, NULL, END_EDITED, NULL);
    }
    if (path_is_over(now))
        return;
    if (address && is_late_by_name(seg, now, called) &&
        !read_callee(seg, address, LATE_CALLEE_BUDGET).enables_interrupts)
        effects = with_interrupts_kept(effects);
    summary_apply(seg, now, &called->rule,
                  called->rule.interrupts == INTERRUPTS_UNCHANGED ? with_interrupts_kept(effects) : effects);
    note_summary(seg, now, called);
}
