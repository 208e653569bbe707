#include "check/proof/call.h"

#include "check/obligations/violation.h"
#include "check/proof/contract.h"
#include "check/proof/interrupted.h"
#include "check/proof/premises.h"
#include "check/proof/summary.h"
#include "check/proof/work_summary.h"
#include "check/segment/frame_layout.h"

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

/* Unlike an exception's handler, it has run STI on every path. */
bool callee_serves_system_call(const segment *seg, const state *now)
{
    if (!seg->entry->is_fred)
        return false;
    term without = now->path;
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, NOTE_SWITCHED) && each->snapshot->word[CPU_IF]->ones)
            without = term_and(without, term_not(each->path));
    }
    return without != now->path && segment_decide(seg, without) != ANSWER_SATISFIABLE;
}

static void begin_exit_work(segment *seg, state *now)
{
    const call_rule *found_off =
        contract_claim_of_kind(seg->target->rules, "exit-work", INTERRUPTS_OFF_BEFORE);
    if (!found_off || entry_is_call(seg->entry) || state_interrupts_off(now) ||
        callee_serves_system_call(seg, now))
        return;
    segment_rely_on(seg, &found_off->head);
    now->word[CPU_IF] = callees_left_off(now->word[CPU_IF]);
}

static void apply_claims_before(segment *seg, state *now, const callee *called)
{
    EACH(each, called->claims)
        segment_rely_on(seg, &(*each)->head);
    if (seg->explored.calls && list_has(seg->target->exit_work, called->address))
        begin_exit_work(seg, now);
    if (called->rule.interrupts == INTERRUPTS_OFF_BEFORE)
        now->word[CPU_IF] = callees_left_off(now->word[CPU_IF]);
}

static bool is_in_loop(const cfg *graph, const vertex *at)
{
    unsigned head = 0;
    while (head <= at->position && head < graph->count && graph->order[head]->loop_end <= at->position)
        head++;
    return head <= at->position;
}

void callee_watch_load(segment *seg, state *now, term address)
{
    const entered_call *running = seg->explored.calls, *first = executor_first_call(&seg->explored);
    const bool is_handler = running && running->entry_rsp == first->entry_rsp; /* or what that jumps to */
    if (address == seg->work_flags && is_handler && list_has(seg->target->exit_work, running->target) &&
        !is_in_loop(code_cfg(seg->worker->text, running->target, true), seg->explored.at))
        begin_exit_work(seg, now);
}

/* FRED's frame is left as it is, since it says which event the callee is to dispatch. */
static void prepare_to_enter(segment *seg, state *now, const callee *called)
{
    list_include(seg->pool, &seg->entered, called->address);
    if (!seg->plan.is_entry_code)
        list_include(seg->pool, &seg->handlers, called->address);
    if (seg->plan.edits_frame)
        list_include(seg->pool, &seg->editors, called->address);
    if ((called->rule.edits_frame == EDITS_BEFORE || seg->plan.edits_frame ||
         (list_has(seg->target->exit_work, called->address) && !seg->entry->is_fred)) &&
        term_may_meet(seg->plan.entered, now->path))
        callee_havoc_frame(seg, now);
}

/* An indirect call is known by the word that holds its target, so that two sites can be seen to share it. */
static uint64_t handler_of(const segment *seg, const state *now, const call_site *call)
{
    const instruction *decoded = seg->explored.at->decoded;
    if (call->target || !decoded)
        return call->target;
    if (decoded->flow == FLOW_RETURN)
        return decoded->address;
    const instruction_operand *from = &decoded->operands[0];
    term pointer =
        from->type == ZYDIS_OPERAND_TYPE_REGISTER ? now->word[instruction_register(from->reg)] : NULL;
    uint64_t found = decoded->address;
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_LOAD && term_is_constant(each->value[0]) &&
            (pointer ? each->value[1] == pointer : each->at == seg->explored.at))
            found = each->value[0]->value;
    }
    return found;
}

static void hand_over(segment *seg, state *now, const call_site *call, const callee *called, bool is_first)
{
    event *logged =
        segment_note(seg, now, NOTE_HANDOVER, seg->plan.is_entry_code ? term_not(seg->plan.entered) : NULL);
    if (!logged)
        return;
    handover *made = ARENA_NEW(seg->pool, handover, 1);
    const field_set spoilt =
        term_is_true(seg->plan.entered)
            ? 0
            : CALLER_SAVED & (called->effects.overwritten | ~(field_set)called->rule.keeps);
    logged->snapshot = state_copy(seg->space, now);
    logged->detail = made;
    *made =
        (handover){handler_of(seg, now, call), is_first,
                   !call->departs && called->effects.returns && called->rule.returns != CHOICE_NO, ~spoilt};
    premises_watch_handover(seg, now);
    if (is_first && seg->mode == SEGMENT_TO_HANDLER)
        path_end(&seg->explored, now, NULL, END_AT_HANDLER, NULL);
}

term callee_enters(void *context, state *now, const call_site *call)
{
    segment *seg = context;
    work_pointers_watch_call(seg, now, call);
    const bool had_frame = now->frame_base, is_inside = had_frame && callee_is_inside_handler(seg);
    seg->plan = (call_plan){.entered = segment_truth(seg, false)};
    if (seg->advice.plan_call)
        seg->plan = seg->advice.plan_call(seg->advice.context, seg, now, call);
    if (seg->plan.refusal || !callee_fixed_target(seg, call))
        seg->plan.entered = segment_truth(seg, false);
    const callee *called = callee_at(seg, call->target);
    if (!term_is_false(seg->plan.entered))
        apply_claims_before(seg, now, called);
    seg->work_contract = term_is_true(seg->plan.entered) ? work_contract_of(seg, now, call->target) : NULL;
    if (seg->work_contract)
        seg->plan.entered = segment_truth(seg, false);
    if (!is_inside && seg->mode != SEGMENT_PROBE && called->rule.prologue != CHOICE_YES)
        hand_over(seg, now, call, called, now->frame_base && !had_frame);
    if (seg->plan.refusal)
        path_end(&seg->explored, now, NULL, END_INCOMPLETE, seg->plan.refusal);
    if (path_is_over(now))
        return segment_truth(seg, false);
    if (now->frame_base && !is_inside)
        obligations_step(seg, now, (transition){.kind = AT_FRAME});
    if (now->frame_base && !had_frame)
        layout_take_reference(seg, now);
    if (!term_is_false(seg->plan.entered))
        prepare_to_enter(seg, now, called);
    return seg->plan.entered;
}

void callee_summarise(void *context, state *now, const call_site *call)
{
    segment *seg = context;
    const callee *called = seg->plan.is_late && !seg->work_contract ? callee_read(seg, call->target)
                                                                    : callee_at(seg, call->target);
    const uint64_t address = callee_fixed_target(seg, call);
    list_add(
        seg->pool, &seg->summaries,
        {seg->explored.at->address, call->target, state_copy(seg->space, now), .pointer = call->pointer});
    if (seg->work_contract) {
        work_contract_apply(seg, now, seg->work_contract);
        if (!path_is_over(now))
            note_summary(seg, now, called);
        return;
    }
    const contract given = contract_at(seg, now, called, address);
    if (seg->mode != SEGMENT_PROBE && callee_defies_summary(seg, now, called))
        path_end(&seg->explored, now, NULL, END_INCOMPLETE, callee_defies_summary(seg, now, called));
    if (given.doubt &&
        !path_is_over(now)) /* The copy leaves the entry unfinished, and the path may yet refute. */
        path_end(&seg->explored, state_copy(seg->space, now), NULL, END_INCOMPLETE, given.doubt);
    if (called->rule.returns == CHOICE_NO || !given.effects.returns)
        path_end(&seg->explored, now, NULL, END_NO_RETURN, NULL);
    if (called->rule.edits_frame == EDITS_ALWAYS && seg->mode == SEGMENT_UNTOUCHED && !path_is_over(now)) {
        seg->met_editor = true;
        path_end(&seg->explored, now, NULL, END_EDITED, NULL);
    }
    if (path_is_over(now))
        return;
    summary_apply(seg, now, &given.claimed, given.effects);
    interrupted_take_fixup(seg, now);
    note_summary(seg, now, called);
}

void callee_jumped_to(void *context, state *now, term target)
{
    segment *seg = context;
    const bool is_first = !now->frame_base;
    const bool returns_into_c = seg->entry->is_resumed && seg->explored.at->decoded->flow == FLOW_RETURN &&
                                target->op == OP_VARIABLE && target->tags == TAINT_KERNEL;
    if (!(is_first || returns_into_c) || !seg->advice.plan_call || seg->entry->rule.via == VIA_RESUME ||
        layout_stated(seg) || taint_of(seg->space->sources, target) & segment_users_taints(seg))
        return;
    const call_site call = {term_is_constant(target) ? target->value : 0, .departs = true};
    if (is_first)
        seg->advice.plan_call(seg->advice.context, seg, now, &call);
    if (!now->frame_base)
        return;
    seg->plan = (call_plan){.entered = segment_truth(seg, false)};
    list_add(seg->pool, &seg->summaries,
             {seg->explored.at->address, call.target, .before = state_copy(seg->space, now)});
    hand_over(seg, now, &call, callee_at(seg, 0), is_first);
    if (!path_is_over(now))
        path_end(&seg->explored, now, NULL, END_NO_RETURN, NULL);
}
