#include "check/proof/callee.h"

#include "check/proof/monitor.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

enum {
    CALLEE_EFFECTS_BUDGET = 2000,
    HELPER_SIZE = 64,
    PROBE_BUDGET = 400,
    PROBE_DEPTH = 3,
    PROLOGUE_SIZE = 256
};

typedef struct {
    const char *name;
    call_rule rule;
    GPtrArray *assumed; /* the headings of the sections that are kinder to it than the default summary */
    callee_effects seen;
} callee;

static bool is_assumption(const call_rule *stated)
{
    return stated->result || stated->returns == CHOICE_NO || stated->interrupts || stated->edits_frame ||
           stated->keeps;
}

static const callee *callee_at(const segment *seg, uint64_t address)
{
    check_worker *worker = seg->worker;
    const profile *rules = seg->target->rules;
    callee *known = g_hash_table_lookup(worker->callees, GSIZE_TO_POINTER(address));
    if (known)
        return known;
    known = ARENA_NEW(worker->pool, callee, 1);
    known->name = address ? target_locate(seg->target, worker->pool, address) : "indirect";
    /* A call into the middle of a function is that function's own business. */
    const char *symbol = address ? target_symbol(seg->target, address) : NULL;
    symbol = symbol ? symbol : known->name;
    known->rule = profile_call(rules, symbol);
    known->assumed = arena_pointers(worker->pool);
    for (guint i = 0; i < rules->calls->len; i++) {
        const call_rule *stated = rules->calls->pdata[i];
        if (is_assumption(stated) && profile_matches(stated->symbols, symbol))
            g_ptr_array_add(known->assumed, (void *)&stated->head);
    }
    if (address && rules->machine.enter_by_name != CHOICE_YES)
        known->seen = callee_effects_of(worker->text, address, CALLEE_EFFECTS_BUDGET);
    g_hash_table_insert(worker->callees, GSIZE_TO_POINTER(address), known);
    return known;
}

static void treat(segment *seg, const callee *called, unsigned treatment)
{
    const unsigned before = GPOINTER_TO_UINT(g_hash_table_lookup(seg->treatments, called->name));
    g_hash_table_insert(seg->treatments, (void *)called->name, GUINT_TO_POINTER(before | treatment));
    for (guint i = 0; i < called->assumed->len; i++)
        segment_rely_on(seg, called->assumed->pdata[i]);
}

static unsigned reason_to_enter(const segment *seg, uint64_t target)
{
    return seg->entered ? GPOINTER_TO_UINT(g_hash_table_lookup(seg->entered, GSIZE_TO_POINTER(target))) : 0;
}

bool callee_may_edit_frame(const segment *seg)
{
    for (const entered_call *each = seg->explored.calls; each; each = each->caller) {
        if (callee_at(seg, each->target)->rule.edits_frame == EDITS_INSIDE ||
            reason_to_enter(seg, each->target) == ENTER_FOR_INTERRUPTS)
            return true;
    }
    return false;
}

static void note_summary(segment *seg, state *now)
{
    event *logged = executor_log(&seg->explored, EVENT_NOTE, now->path);
    logged->code = NOTE_SUMMARISED;
    logged->snapshot = state_copy(seg->space, now);
}

void callee_havoc_frame(segment *seg, state *now)
{
    if (now->frame_base && seg->mode == SEGMENT_ANY_FRAME) {
        layout_rewrite(seg, now);
        note_summary(seg, now);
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

static void prepare_to_enter(segment *seg, state *now, const callee *called, uint64_t address, term entered)
{
    treat(seg, called, TREATED_ENTERED);
    if (called->rule.interrupts == INTERRUPTS_OFF_BEFORE)
        now->word[CPU_IF] = callees_left_off(now->word[CPU_IF]);
    const bool edits =
        called->rule.edits_frame == EDITS_BEFORE || reason_to_enter(seg, address) == ENTER_FOR_INTERRUPTS;
    if (edits && !term_is_false(term_and(entered, now->path)))
        callee_havoc_frame(seg, now);
}

/* Calls are entered until the frame has been built: they are what builds it. */
static bool is_prologue(segment *seg, state *now, const callee *called)
{
    if (called->rule.prologue == CHOICE_YES || called->seen.is_unbalanced)
        return true;
    if (seg->entry->from_kernel || now->frame_base)
        return false;
    const bool by_name = seg->target->rules->machine.enter_by_name == CHOICE_YES;
    if (seg->explored.calls && by_name)
        return true;
    const char *missing = layout_locate(seg, now);
    if (missing && called->seen.complete && called->seen.size <= PROLOGUE_SIZE)
        return true;
    if (missing) {
        executor_incomplete(&seg->explored, now->path, "%s", missing);
        now->path = term_truth(seg->store, false);
    }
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

static bool must_enter(const segment *seg, const callee *called, const call_site *call)
{
    const uint64_t address = call->target;
    if (seg->mode == SEGMENT_PROBE) {
        const entered_call *calls = seg->explored.calls;
        return (!calls || calls->depth < PROBE_DEPTH) &&
               callee_effects_of(seg->worker->text, address, PROBE_BUDGET).writes_msr;
    }
    if (is_assumption(&called->rule) && !called->rule.edits_frame)
        return false;
    /* A recursive call is summarised, unless the summary would be wrong of it. */
    const bool may_repeat = !is_running(seg, address) || called->seen.fast_exit || called->seen.slow_exit;
    return (call->is_tail && only_returns(&called->seen)) || (reason_to_enter(seg, address) && may_repeat) ||
           is_machine_helper(&called->seen) || called->seen.swaps_gs % 2;
}

/* The kernel points a static call elsewhere while it runs. */
static bool is_retargeted(const segment *seg)
{
    const patch_site *site = seg->explored.at->site;
    return site && site->retargeted;
}

static bool is_never_entered(segment *seg, const callee *called)
{
    term asked = called->rule.enter ? formula_holds(seg, NULL, called->rule.enter, NULL, NULL) : NULL;
    return asked && term_is_false(asked);
}

term callee_enters(void *context, state *now, const call_site *call)
{
    segment *seg = context;
    const call_site followed = {is_retargeted(seg) ? 0 : call->target, call->is_tail};
    const callee *called = callee_at(seg, call->target);
    call = &followed;
    if (now->frame_base && !seg->explored.calls)
        layout_audit(seg, now);
    const bool builds_frame = is_prologue(seg, now, called) && !is_never_entered(seg, called);
    term entered = term_truth(seg->store, call->target && (builds_frame || must_enter(seg, called, call)));
    if (call->target && called->rule.enter && !builds_frame) {
        /* From the kernel, only what is entered on every machine matters: the rest is exit work. */
        term asked = formula_holds(seg, NULL, called->rule.enter, NULL, NULL);
        entered = asked && !(seg->entry->from_kernel && !term_is_constant(asked))
                      ? asked
                      : term_truth(seg->store, false);
    }
    if (!term_is_false(entered))
        prepare_to_enter(seg, now, called, call->target, entered);
    return entered;
}

static term output(segment *seg, unsigned width, const char *name, taint source, uint64_t target)
{
    term value = segment_variable(seg, width, name, source);
    if (target)
        g_hash_table_insert(seg->outputs, (void *)value, GSIZE_TO_POINTER(target));
    return value;
}

/* A compiler that has seen the callee keeps values in the registers that it does not write. */
static void clobber_registers(segment *seg, state *now, const callee *called, uint64_t address)
{
    term result = called->rule.result ? formula_value(seg, NULL, called->rule.result, now, NULL) : NULL;
    field_set clobbered = CALLER_SAVED & ~(field_set)called->rule.keeps;
    if ((seg->explored.calls || seg->mode == SEGMENT_PROBE) && called->seen.complete)
        clobbered &= called->seen.written;
    for (field each = 0; each < FIELD_RIP; each++) {
        if (clobbered & FIELD_BIT(each))
            now->word[each] = output(seg, 64, each == FIELD_RAX ? "result" : "scratch",
                                     each == FIELD_RAX ? TAINT_RESULT : TAINT_KERNEL, address);
    }
    if (result)
        now->word[FIELD_RAX] = result;
    for (cpu_register each = CPU_CF; each <= CPU_OF; each++)
        now->word[each] = output(seg, 1, "flag", TAINT_KERNEL, address);
    if (seg->cpu.facts.any_cached_ss) /* A task switch may bring the null SS of an interrupt. */
        now->word[CPU_SS] = term_resize(segment_variable(seg, 16, "kernel_ss", TAINT_MACHINE), 64);
}

static void clobber_memory(segment *seg, state *now, const callee *called, uint64_t address)
{
    if (!seg->summarised_any)
        seg->first_summarised = address;
    seg->summarised_any = true;
    seg->last_summarised = address;
    if (!(called->rule.keeps & KEEPS_MEMORY))
        memory_havoc(seg->space, now, now->frame_base, seg->layout.size);
    if (!now->frame_base || called->rule.keeps & KEEPS_FRAME)
        return;
    const GPtrArray *marks = seg->mode == SEGMENT_ANY_FRAME ? layout_rewrite(seg, now) : NULL;
    for (guint i = 0; marks && seg->last_summarised && i < marks->len; i++)
        g_hash_table_insert(seg->outputs, marks->pdata[i], GSIZE_TO_POINTER(address));
}

/* Between the test of the work flags and the exit, a compiled callee is read to see that it leaves IF alone.
 */
static bool leaves_interrupts_alone(const segment *seg, const state *now, const callee *called,
                                    uint64_t address)
{
    if (called->rule.interrupts)
        return called->rule.interrupts == INTERRUPTS_UNCHANGED;
    if (!address || is_retargeted(seg) || !seg->explored.calls || !state_interrupts_off(now) ||
        now->word[GHOST_UNSEEN_WORK]->ones == UINT64_MAX)
        return false;
    const callee_effects seen = callee_effects_of(seg->worker->text, address, PROBE_BUDGET);
    return seen.complete && !seen.enables_interrupts;
}

/* A small callee that is handed one of its caller's locals may answer through it. */
static bool may_answer_by_pointer(const segment *seg, const state *now, const callee *called)
{
    static const field arguments[] = {FIELD_RDI, FIELD_RSI, FIELD_RDX, FIELD_RCX};
    const place pointer = now->stacks[now->stack_count - 1].pointer;
    if (!called->seen.complete || !called->seen.stores || called->seen.size > PROBE_BUDGET)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++) {
        const place at = place_of(seg->space, now->word[arguments[i]]);
        int64_t offset;
        if (at.where == pointer.where && at.offset >= pointer.offset &&
            !layout_holds(seg, now, now->word[arguments[i]], &offset))
            return true;
    }
    return false;
}

bool callee_summarise(void *context, state *now, const call_site *call)
{
    segment *seg = context;
    const callee *called = callee_at(seg, call->target);
    treat(seg, called, TREATED_SUMMARISED);
    if (called->seen.fast_exit || called->seen.slow_exit)
        g_ptr_array_add(seg->outgoing, GSIZE_TO_POINTER(call->target));
    if (may_answer_by_pointer(seg, now, called))
        g_ptr_array_add(seg->borrowers, GSIZE_TO_POINTER(call->target));
    if (called->rule.returns == CHOICE_NO || (called->seen.complete && !called->seen.returns))
        return false;

    if (called->rule.edits_frame == EDITS_ALWAYS && seg->mode == SEGMENT_UNTOUCHED) {
        seg->met_editor = true;
        return false;
    }
    const bool may_enable = !leaves_interrupts_alone(seg, now, called, call->target);
    monitor_callee(seg, now, may_enable);
    clobber_memory(seg, now, called, call->target);
    clobber_registers(seg, now, called, call->target);
    if (called->rule.interrupts == INTERRUPTS_OFF)
        now->word[CPU_IF] = term_constant(seg->store, 1, 0);
    else if (may_enable)
        now->word[CPU_IF] = output(seg, 1, "interrupts", TAINT_KERNEL, call->target);
    now->word[GHOST_KERNEL_CR3] = now->word[CPU_CR3];
    note_summary(seg, now);
    return true;
}
