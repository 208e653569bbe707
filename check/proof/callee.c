#include "check/proof/callee.h"

#include "check/obligations/violation.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

enum { CALLEE_BUDGET = 2000, LATE_CALLEE_BUDGET = 400 };

bool callee_rule_assumes(const call_rule *stated)
{
    return stated->result || stated->returns == CHOICE_NO || stated->interrupts || stated->edits_frame ||
           stated->keeps;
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
    if (address && rules->machine.enter_by_name != CHOICE_YES)
        known->seen = callee_effects_of(worker->text, address, CALLEE_BUDGET);
    g_hash_table_insert(worker->callees, GSIZE_TO_POINTER(address), known);
    return known;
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
    if (now->frame_base && !(had_frame && seg->explored.calls))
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

static term output(segment *seg, unsigned width, const char *name, taint source)
{
    summary *latest = &seg->summaries.at[seg->summaries.count - 1];
    return *list_add(seg->pool, &latest->outputs, segment_variable(seg, width, name, source));
}

/* A compiler that has seen the callee keeps values in the registers that it does not write. */
static void clobber_registers(segment *seg, state *now, const callee *called)
{
    term result = called->rule.result ? formula_value(seg, NULL, called->rule.result, now, NULL) : NULL;
    field_set clobbered = CALLER_SAVED & ~(field_set)called->rule.keeps;
    if ((seg->explored.calls || seg->mode == SEGMENT_PROBE) && called->seen.complete)
        clobbered &= called->seen.written;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (clobbered & FIELD_BIT(each))
            now->word[each] = output(seg, 64, each == FIELD_RAX ? "result" : "scratch",
                                     each == FIELD_RAX ? TAINT_RESULT : TAINT_KERNEL);
    }
    if (result)
        now->word[FIELD_RAX] = result;
    for (cpu_register each = CPU_CF; each <= CPU_OF; each++)
        now->word[each] = output(seg, 1, "flag", TAINT_KERNEL);
    if (seg->cpu.facts.any_cached_ss) /* A task switch may bring the null SS of an interrupt. */
        now->word[CPU_SS] = term_resize(segment_variable(seg, 16, "kernel_ss", TAINT_MACHINE), 64);
}

static void clobber_memory(segment *seg, state *now, const callee *called)
{
    if (!(called->rule.keeps & KEEPS_MEMORY))
        memory_havoc(seg->space, now, now->frame_base, seg->layout.size);
    if (now->frame_base && !(called->rule.keeps & KEEPS_FRAME) && seg->mode == SEGMENT_ANY_FRAME)
        layout_rewrite(seg, now);
}

/* Between the test of the work flags and the exit, a compiled callee is read to see that it leaves IF alone.
 */
static bool leaves_interrupts_alone(const segment *seg, const state *now, const callee *called,
                                    uint64_t address)
{
    if (called->rule.interrupts)
        return called->rule.interrupts == INTERRUPTS_UNCHANGED;
    if (!address || !seg->explored.calls || !state_interrupts_off(now) ||
        now->word[GHOST_UNSEEN_WORK]->ones == UINT64_MAX)
        return false;
    const callee_effects seen = callee_effects_of(seg->worker->text, address, LATE_CALLEE_BUDGET);
    return seen.complete && !seen.enables_interrupts;
}

void callee_summarise(void *context, state *now, const call_site *call)
{
    segment *seg = context;
    const callee *called = callee_at(seg, call->target);
    list_add(seg->pool, &seg->summaries, {.target = call->target, .before = state_copy(seg->space, now)});
    if (called->rule.returns == CHOICE_NO || (called->seen.complete && !called->seen.returns)) {
        path_end(&seg->explored, now, NULL, END_NO_RETURN, NULL);
        return;
    }
    if (called->rule.edits_frame == EDITS_ALWAYS && seg->mode == SEGMENT_UNTOUCHED) {
        seg->met_editor = true;
        path_end(&seg->explored, now, NULL, END_EDITED, NULL);
        return;
    }
    const bool may_enable = !leaves_interrupts_alone(seg, now, called, callee_fixed_target(seg, call));
    if (may_enable || !state_interrupts_off(now))
        obligations_step(seg, now,
                         (transition){AT_INTERRUPT, .enabled = may_enable ? segment_truth(seg, true) : NULL});
    obligations_step(seg, now, (transition){.kind = AT_SUMMARY});
    clobber_memory(seg, now, called);
    clobber_registers(seg, now, called);
    if (called->rule.interrupts == INTERRUPTS_OFF)
        now->word[CPU_IF] = term_constant(seg->store, 1, 0);
    else if (may_enable)
        now->word[CPU_IF] = output(seg, 1, "interrupts", TAINT_KERNEL);
    now->word[GHOST_KERNEL_CR3] = now->word[CPU_CR3];
    note_summary(seg, now, called);
}
