#include "check/proof/callee.h"

#include "check/proof/monitor.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

enum { SURVEY_BUDGET = 2000, HELPER_SIZE = 64, PROBE_BUDGET = 400, PROBE_DEPTH = 3, PROLOGUE_SIZE = 256 };

typedef struct {
    const char *name;
    call_rule rule;
    GPtrArray *assumed; /* the headings of the sections that are kinder to it than the default summary */
    survey seen;
} callee;

static bool is_assumption(const call_rule *stated)
{
    return stated->result || stated->returns == CHOICE_NO || stated->interrupts || stated->edits_frame ||
           stated->keeps;
}

static const callee *callee_at(const trial *run, uint64_t address)
{
    workshop *shop = run->shop;
    const profile *rules = run->course->rules;
    callee *known = g_hash_table_lookup(shop->callees, GSIZE_TO_POINTER(address));
    if (known)
        return known;
    known = ARENA_NEW(shop->pool, callee, 1);
    known->name = address ? plan_locate(run->course, shop->pool, address) : "indirect";
    /* A call into the middle of a function is that function's own business. */
    const char *symbol = address ? plan_symbol(run->course, address) : NULL;
    symbol = symbol ? symbol : known->name;
    known->rule = profile_call(rules, symbol);
    known->assumed = arena_pointers(shop->pool);
    for (guint i = 0; i < rules->calls->len; i++) {
        const call_rule *stated = rules->calls->pdata[i];
        if (is_assumption(stated) && profile_matches(stated->symbols, symbol))
            g_ptr_array_add(known->assumed, (void *)&stated->head);
    }
    if (address && rules->machine.enter_by_name != CHOICE_YES)
        known->seen = survey_function(shop->text, address, SURVEY_BUDGET);
    g_hash_table_insert(shop->callees, GSIZE_TO_POINTER(address), known);
    return known;
}

static void treat(trial *run, const callee *target, unsigned treatment)
{
    const unsigned before = GPOINTER_TO_UINT(g_hash_table_lookup(run->treatments, target->name));
    g_hash_table_insert(run->treatments, (void *)target->name, GUINT_TO_POINTER(before | treatment));
    for (guint i = 0; i < target->assumed->len; i++)
        trial_rely_on(run, target->assumed->pdata[i]);
}

static unsigned reason_to_enter(const trial *run, uint64_t target)
{
    return run->entered ? GPOINTER_TO_UINT(g_hash_table_lookup(run->entered, GSIZE_TO_POINTER(target))) : 0;
}

bool callee_may_edit_frame(const trial *run)
{
    for (const entered_call *each = run->explored.calls; each; each = each->caller) {
        if (callee_at(run, each->target)->rule.edits_frame == EDITS_INSIDE ||
            reason_to_enter(run, each->target) == ENTER_FOR_INTERRUPTS)
            return true;
    }
    return false;
}

static void note_summary(trial *run, state *now)
{
    event *logged = explorer_log(&run->explored, EVENT_NOTE, now->path);
    logged->code = NOTE_SUMMARISED;
    logged->snapshot = state_copy(run->space, now);
}

void callee_forget_frame(trial *run, state *now)
{
    if (now->anchor && run->mode == TRIAL_ANY_FRAME) {
        layout_rewrite(run, now);
        note_summary(run, now);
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

static void prepare_to_enter(trial *run, state *now, const callee *target, uint64_t address, term entered)
{
    treat(run, target, TREATED_ENTERED);
    if (target->rule.interrupts == INTERRUPTS_OFF_BEFORE)
        now->word[CPU_IF] = callees_left_off(now->word[CPU_IF]);
    const bool edits =
        target->rule.edits_frame == EDITS_BEFORE || reason_to_enter(run, address) == ENTER_FOR_INTERRUPTS;
    if (edits && !term_is_false(term_and(entered, now->path)))
        callee_forget_frame(run, now);
}

/* Calls are entered until the frame has been built: they are what builds it. */
static bool is_prologue(trial *run, state *now, const callee *target)
{
    if (target->rule.prologue == CHOICE_YES || target->seen.is_unbalanced)
        return true;
    if (run->way->from_kernel || now->anchor)
        return false;
    const bool by_name = run->course->rules->machine.enter_by_name == CHOICE_YES;
    if (run->explored.calls && by_name)
        return true;
    const char *missing = layout_locate(run, now);
    if (missing && target->seen.complete && target->seen.size <= PROLOGUE_SIZE)
        return true;
    if (missing) {
        explorer_stuck(&run->explored, now->path, "%s", missing);
        now->path = term_truth(run->store, false);
    }
    return false;
}

/* A summary says that GS is kept and has no way to turn interrupts off, so it would be wrong of these. */
static bool is_machine_helper(const survey *seen)
{
    return seen->complete && seen->is_privileged && !seen->stores && seen->size <= HELPER_SIZE;
}

/* Such as the thunk that a compiler jumps to in place of RET. */
static bool only_returns(const survey *seen)
{
    return seen->complete && seen->returns && !seen->stores && !(seen->written & ~FIELD_BIT(FIELD_RSP));
}

static bool is_running(const trial *run, uint64_t address)
{
    const entered_call *each = run->explored.calls;
    while (each && each->target != address)
        each = each->caller;
    return each;
}

static bool must_enter(const trial *run, const callee *target, const call_site *call)
{
    const uint64_t address = call->target;
    if (run->mode == TRIAL_PROBE) {
        const entered_call *calls = run->explored.calls;
        return (!calls || calls->depth < PROBE_DEPTH) &&
               survey_function(run->shop->text, address, PROBE_BUDGET).writes_msr;
    }
    if (is_assumption(&target->rule) && !target->rule.edits_frame)
        return false;
    /* A recursive call is summarised, unless the summary would be wrong of it. */
    const bool may_repeat = !is_running(run, address) || target->seen.fast_exit || target->seen.slow_exit;
    return (call->is_tail && only_returns(&target->seen)) || (reason_to_enter(run, address) && may_repeat) ||
           is_machine_helper(&target->seen) || target->seen.swaps_gs % 2;
}

/* The kernel points a static call elsewhere while it runs. */
static bool is_retargeted(const trial *run)
{
    const patch_site *site = run->explored.at->site;
    return site && site->retargeted;
}

static bool is_never_entered(trial *run, const callee *target)
{
    term asked = target->rule.enter ? names_truth(run, NULL, target->rule.enter, NULL, NULL) : NULL;
    return asked && term_is_false(asked);
}

term callee_enters(void *context, state *now, const call_site *call)
{
    trial *run = context;
    const call_site followed = {is_retargeted(run) ? 0 : call->target, call->is_tail};
    const callee *target = callee_at(run, call->target);
    call = &followed;
    if (now->anchor && !run->explored.calls)
        layout_audit(run, now);
    const bool builds_frame = is_prologue(run, now, target) && !is_never_entered(run, target);
    term entered = term_truth(run->store, call->target && (builds_frame || must_enter(run, target, call)));
    if (call->target && target->rule.enter && !builds_frame) {
        /* From the kernel, only what is entered on every machine matters: the rest is exit work. */
        term asked = names_truth(run, NULL, target->rule.enter, NULL, NULL);
        entered = asked && !(run->way->from_kernel && !term_is_constant(asked))
                      ? asked
                      : term_truth(run->store, false);
    }
    if (!term_is_false(entered))
        prepare_to_enter(run, now, target, call->target, entered);
    return entered;
}

static term output(trial *run, unsigned width, const char *name, origin source, uint64_t target)
{
    term value = trial_variable(run, width, name, source);
    if (target)
        g_hash_table_insert(run->outputs, (void *)value, GSIZE_TO_POINTER(target));
    return value;
}

/* A compiler that has seen the callee keeps values in the registers that it does not write. */
static void clobber_registers(trial *run, state *now, const callee *target, uint64_t address)
{
    term result = target->rule.result ? names_value(run, NULL, target->rule.result, now, NULL) : NULL;
    field_set clobbered = CALLER_SAVED & ~(field_set)target->rule.keeps;
    if ((run->explored.calls || run->mode == TRIAL_PROBE) && target->seen.complete)
        clobbered &= target->seen.written;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (clobbered & FIELD_BIT(each))
            now->word[each] = output(run, 64, each == FIELD_RAX ? "result" : "scratch",
                                     each == FIELD_RAX ? ORIGIN_RESULT : ORIGIN_KERNEL, address);
    }
    if (result)
        now->word[FIELD_RAX] = result;
    for (cpu_register each = CPU_CF; each <= CPU_OF; each++)
        now->word[each] = output(run, 1, "flag", ORIGIN_KERNEL, address);
    if (run->cpu.facts.any_cached_ss) /* A task switch may bring the null SS of an interrupt. */
        now->word[CPU_SS] = term_resize(trial_variable(run, 16, "kernel_ss", ORIGIN_MACHINE), 64);
}

static void clobber_memory(trial *run, state *now, const callee *target, uint64_t address)
{
    if (!run->summarised_any)
        run->first_summarised = address;
    run->summarised_any = true;
    run->last_summarised = address;
    if (!(target->rule.keeps & KEEPS_MEMORY))
        memory_forget(run->space, now, now->anchor, run->shape.size);
    if (!now->anchor || target->rule.keeps & KEEPS_FRAME)
        return;
    const GPtrArray *marks = run->mode == TRIAL_ANY_FRAME ? layout_rewrite(run, now) : NULL;
    for (guint i = 0; marks && run->last_summarised && i < marks->len; i++)
        g_hash_table_insert(run->outputs, marks->pdata[i], GSIZE_TO_POINTER(address));
}

/* Between the test of the work flags and the exit, a compiled callee is read to see that it leaves IF alone.
 */
static bool leaves_interrupts_alone(const trial *run, const state *now, const callee *target,
                                    uint64_t address)
{
    if (target->rule.interrupts)
        return target->rule.interrupts == INTERRUPTS_UNCHANGED;
    if (!address || is_retargeted(run) || !run->explored.calls || !state_interrupts_off(now) ||
        now->word[GHOST_UNSEEN_WORK]->ones == UINT64_MAX)
        return false;
    const survey seen = survey_function(run->shop->text, address, PROBE_BUDGET);
    return seen.complete && !seen.enables_interrupts;
}

/* A small callee that is handed one of its caller's locals may answer through it. */
static bool may_answer_by_pointer(const trial *run, const state *now, const callee *target)
{
    static const field arguments[] = {FIELD_RDI, FIELD_RSI, FIELD_RDX, FIELD_RCX};
    const place pointer = now->stacks[now->stack_count - 1].pointer;
    if (!target->seen.complete || !target->seen.stores || target->seen.size > PROBE_BUDGET)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++) {
        const place at = place_of(run->space, now->word[arguments[i]]);
        int64_t offset;
        if (at.where == pointer.where && at.offset >= pointer.offset &&
            !layout_holds(run, now, now->word[arguments[i]], &offset))
            return true;
    }
    return false;
}

bool callee_summarise(void *context, state *now, const call_site *call)
{
    trial *run = context;
    const callee *target = callee_at(run, call->target);
    treat(run, target, TREATED_SUMMARISED);
    if (target->seen.fast_exit || target->seen.slow_exit)
        g_ptr_array_add(run->leavers, GSIZE_TO_POINTER(call->target));
    if (may_answer_by_pointer(run, now, target))
        g_ptr_array_add(run->borrowers, GSIZE_TO_POINTER(call->target));
    if (target->rule.returns == CHOICE_NO || (target->seen.complete && !target->seen.returns))
        return false;

    if (target->rule.edits_frame == EDITS_ALWAYS && run->mode == TRIAL_UNTOUCHED) {
        run->met_editor = true;
        return false;
    }
    const bool may_enable = !leaves_interrupts_alone(run, now, target, call->target);
    watch_callee(run, now, may_enable);
    clobber_memory(run, now, target, call->target);
    clobber_registers(run, now, target, call->target);
    if (target->rule.interrupts == INTERRUPTS_OFF)
        now->word[CPU_IF] = term_constant(run->store, 1, 0);
    else if (may_enable)
        now->word[CPU_IF] = output(run, 1, "interrupts", ORIGIN_KERNEL, call->target);
    now->word[GHOST_KERNEL_CR3] = now->word[CPU_CR3];
    note_summary(run, now);
    return true;
}
