#include "check/proof/entry_state.h"

#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

/* The flags that code in ring 3 can have when it runs SYSCALL, and those that an interrupt can save. */
static const uint64_t RUNNING_FLAGS = 0x3c7fd5, SAVED_FLAGS = RUNNING_FLAGS | FLAG_MASK(FLAG_RF);
static const uint64_t GATE_CLEARS =
    FLAG_MASK(FLAG_TF) | FLAG_MASK(FLAG_IF) | FLAG_MASK(FLAG_NT) | FLAG_MASK(FLAG_RF);

static term flags_among(term any, uint64_t allowed)
{
    return term_with(OP_OR, term_with(OP_AND, any, allowed), 2);
}

static void push(trial *run, state *now, term value)
{
    now->word[FIELD_RSP] = term_with(OP_ADD, now->word[FIELD_RSP], (uint64_t)-8);
    memory_store(run->space, now, now->word[FIELD_RSP], value);
}

static term with_privilege(const trial *run, term selector)
{
    return run->way->from_kernel ? term_with(OP_AND, selector, ~UINT64_C(3)) : term_with(OP_OR, selector, 3);
}

static void describe_caller(trial *run)
{
    const choice via = run->way->rule.via;
    term *user = run->user.word;
    if (via == VIA_INTERRUPT || via == VIA_RESUME) {
        user[FIELD_RFLAGS] = flags_among(user[FIELD_RFLAGS], SAVED_FLAGS);
        user[FIELD_CS] = with_privilege(run, user[FIELD_CS]);
        return;
    }
    const exit_instruction back = via == VIA_SYSCALL ? EXIT_SYSRETQ : EXIT_SYSRETL;
    user[FIELD_RFLAGS] = flags_among(user[FIELD_RFLAGS], RUNNING_FLAGS);
    user[FIELD_CS] = returns_user_cs(&run->cpu, back);
    user[FIELD_SS] = returns_user_ss(&run->cpu, back);
    if (via != VIA_SYSCALL)
        user[FIELD_RIP] = term_resize(term_resize(user[FIELD_RIP], 32), 64);
    if (via != VIA_SYSENTER) {
        user[FIELD_RCX] = user[FIELD_RIP];
        user[FIELD_R11] = user[FIELD_RFLAGS];
    }
}

/* Kernel code that is reached with a frame on top of its stack, such as a new task's first instruction. */
static void resume(trial *run, state *now)
{
    for (field each = 0; each < FIELD_RIP; each++)
        now->word[each] = trial_variable(run, 64, field_name(each), ORIGIN_KERNEL);
    now->word[FIELD_RSP] = run->stack;
    if (run->course->rules->machine.swaps_gs != CHOICE_NO) {
        now->word[CPU_GS_BASE] = run->kernel_gs;
        now->word[CPU_OTHER_GS_BASE] = run->user_gs;
    }
    now->word[GHOST_FOREIGN_CR3] = term_constant(run->store, 1, 0);
    const uint64_t clear = FLAG_MASK(FLAG_TF) | FLAG_MASK(FLAG_NT) | FLAG_MASK(FLAG_DF);
    step_set_rflags(now->word,
                    flags_among(trial_variable(run, 64, "flags", ORIGIN_KERNEL), RUNNING_FLAGS & ~clear));
}

static void take_gate(trial *run, state *now)
{
    static const field pushed[] = {FIELD_SS, FIELD_RSP, FIELD_RFLAGS, FIELD_CS, FIELD_RIP};
    for (size_t i = 0; i < G_N_ELEMENTS(pushed); i++)
        push(run, now, run->user.word[pushed[i]]);
    if (run->way->rule.error_code == CHOICE_YES)
        push(run, now, trial_variable(run, 64, "error_code", ORIGIN_KERNEL));
}

static void enter_ring_0(trial *run, state *now)
{
    const choice via = run->way->rule.via;
    const uint64_t cleared = via == VIA_INTERRUPT  ? GATE_CLEARS
                             : via == VIA_SYSENTER ? FLAG_MASK(FLAG_IF)
                                                   : run->course->fmask;
    step_set_rflags(now->word, term_with(OP_AND, run->user.word[FIELD_RFLAGS], ~cleared | 2));
    if (via == VIA_RESUME)
        resume(run, now);
    else if (via == VIA_INTERRUPT || via == VIA_SYSENTER)
        now->word[FIELD_RSP] = run->stack;
}

/* What the CPU pushes, and what the profile says that it or a stub outside the image has loaded and pushed.
 */
static void load_and_push(trial *run, state *now)
{
    const entry_rule *stated = &run->way->rule;
    for (field each = 0; each < FIELD_RIP; each++) {
        term value =
            stated->start[each] ? names_value(run, NULL, stated->start[each], now, &run->user) : NULL;
        now->word[each] = value ? value : now->word[each];
    }
    memory_follow_stack(run->space, now, false);
    if (stated->via == VIA_INTERRUPT)
        take_gate(run, now);
    term pushed = stated->push ? names_value(run, NULL, stated->push, now, &run->user) : NULL;
    if (pushed)
        push(run, now, pushed);
    memory_follow_stack(run->space, now, false);
}

/* The words that a formula has read since `before` must stay what they are. */
static void stabilise_reads(trial *run, state *now, const state *before)
{
    for (unsigned i = 0, old = 0; i < now->cell_count; i++) {
        if (old < before->cell_count && cell_order(&before->cells[old], &now->cells[i]) == 0)
            old++;
        else
            memory_stabilise(run->space, now, place_address(now->cells[i].at));
    }
}

static void declare_width(trial *run, state *now)
{
    const formula *la57 = run->course->rules->machine.la57;
    const state *before = state_copy(run->space, now);
    term wide = la57 ? names_truth(run, NULL, la57, now, NULL) : NULL;
    run->cpu.la57 = wide ? wide : run->cpu.la57;
    stabilise_reads(run, now, before);
}

static void declare_alias(trial *run, state *now, const alias_rule *stated)
{
    const state *before = state_copy(run->space, now);
    term mirror = names_value(run, &stated->head, stated->mirror, now, NULL);
    term original = names_value(run, &stated->head, stated->original, now, NULL);
    term free_bits = stated->free_bits ? names_value(run, &stated->head, stated->free_bits, now, NULL)
                                       : trial_word(run, 0);
    if (!mirror || !original || !free_bits)
        return;
    stabilise_reads(run, now, before);
    space_alias(run->space, mirror, original, free_bits->ones);
    trial_rely_on(run, &stated->head);
}

static void declare_memory(trial *run, state *now)
{
    const profile *rules = run->course->rules;
    for (guint i = 0; i < rules->stables->len; i++) {
        const named_value *stated = rules->stables->pdata[i];
        term address = names_value(run, &stated->head, stated->value, now, NULL);
        if (address) {
            memory_stabilise(run->space, now, address);
            trial_rely_on(run, &stated->head);
        }
    }
    for (guint i = 0; i < rules->aliases->len; i++)
        declare_alias(run, now, rules->aliases->pdata[i]);
    /* Work flags that are found from the frame have to wait for it. */
    const heading may_wait = {.optional = CHOICE_YES};
    if (rules->machine.work_flags)
        run->work_flags = names_value(run, &may_wait, rules->machine.work_flags, now, NULL);
    term mask =
        rules->machine.work_mask ? names_value(run, NULL, rules->machine.work_mask, NULL, NULL) : NULL;
    run->work_mask = mask ? ~mask->zeros : UINT64_MAX;
}

/* With isolation on, user code ran on the user's page tables. */
static void assume_user_cr3(trial *run, state *now)
{
    const machine_rule *stated = &run->course->rules->machine;
    if (!stated->isolation || !stated->user_cr3 || run->way->rule.via == VIA_RESUME || run->way->from_kernel)
        return;
    if (stated->exempt_32_bit == CHOICE_YES && run->way->rule.via != VIA_SYSCALL)
        return;
    const heading may_wait = {.optional = CHOICE_YES};
    term isolated = names_truth(run, &may_wait, stated->isolation, now, NULL);
    if (!isolated)
        return;
    run->isolated = isolated;
    term kernels = term_resize(trial_variable(run, 63, "kernel_cr3", ORIGIN_KERNEL), 64);
    now->word[GHOST_KERNEL_CR3] = term_ite(isolated, kernels, now->word[CPU_CR3]);
    term on_users = names_truth(run, &may_wait, stated->user_cr3, now, NULL);
    if (on_users)
        run->facts = term_and(run->facts, term_implies(isolated, on_users));
}

static void describe_machine(trial *run)
{
    run->cpu = machine_new(run->store, &run->course->facts, NULL);
    run->isolated = term_truth(run->store, false);
    run->user = frame_variables(run->store, ORIGIN_USER);
    run->user_gs = trial_variable(run, 64, "user_gs", ORIGIN_MACHINE);
    run->kernel_gs = trial_variable(run, 64, "gs", ORIGIN_MACHINE | ORIGIN_KERNEL);
    run->stack = trial_variable(run, 64, "stack", ORIGIN_KERNEL);
    run->swaps_gs = run->course->swaps_gs;
}

state *arrival_state(trial *run)
{
    describe_machine(run);
    describe_caller(run);
    state *now = ARENA_NEW(run->pool, state, 1);
    now->path = term_truth(run->store, true);
    for (field each = 0; each < FIELD_COUNT; each++) {
        now->word[GHOST_REFERENCE + each] = run->user.word[each];
        if (each < FIELD_RIP)
            now->word[each] = run->user.word[each];
    }
    now->word[CPU_STI_SHADOW] = now->word[GHOST_CLEARED] = term_constant(run->store, 1, 0);
    now->word[GHOST_FOREIGN_CR3] = term_constant(run->store, 1, 1);
    now->word[GHOST_UNSEEN_WORK] = trial_word(run, UINT64_MAX);
    now->word[CPU_GS_BASE] = run->user_gs;
    now->word[CPU_OTHER_GS_BASE] = run->kernel_gs;
    now->word[CPU_FS_BASE] = trial_variable(run, 64, "fs", ORIGIN_MACHINE);
    now->word[CPU_CR3] = now->word[GHOST_KERNEL_CR3] =
        term_resize(trial_variable(run, 63, "cr3", ORIGIN_KERNEL), 64);
    now->word[CPU_CS] = trial_word(run, run->course->facts.star >> 32 & 0xfffc);
    now->word[CPU_SS] = term_resize(trial_variable(run, 16, "kernel_ss", ORIGIN_MACHINE), 64);
    enter_ring_0(run, now);
    load_and_push(run, now);
    if (run->mode == TRIAL_PROBE || !*run->way->name)
        return now;

    declare_width(run, now);
    declare_memory(run, now);
    assume_user_cr3(run, now);
    if (run->way->rule.via == VIA_RESUME)
        layout_resume(run, now);
    trial_assume(run, now->path, &run->user);
    return now;
}
