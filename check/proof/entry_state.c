#include "check/proof/entry_state.h"

#include "check/obligations/violation.h"
#include "check/segment/formula.h"
#include "check/segment/frame_layout.h"
#include "exec/memory/home.h"
#include "exec/memory/memory.h"
#include "spec/x86/deliver.h"

/* The flags that code in ring 3 can have when it runs SYSCALL, and those that an interrupt can save. */
static const uint64_t RUNNING_FLAGS = 0x3c7fd5, SAVED_FLAGS = RUNNING_FLAGS | FLAG_MASK(FLAG_RF);

static term flags_among(term any, uint64_t allowed)
{
    return term_with(OP_OR, term_with(OP_AND, any, allowed), 2);
}

static void push(segment *seg, state *now, term value)
{
    now->word[FIELD_RSP] = term_with(OP_ADD, now->word[FIELD_RSP], (uint64_t)-8);
    memory_store(seg->space, now, now->word[FIELD_RSP], value);
}

static term with_privilege(const segment *seg, term selector)
{
    return seg->entry->from_kernel ? term_with(OP_AND, selector, ~UINT64_C(3))
                                   : term_with(OP_OR, selector, 3);
}

/* An entry that only a profile names is taken to have an interrupt gate. */
static gate gate_of(const entry_point *entry)
{
    return entry->gate ? entry->gate->through
                       : (gate){.present = true, .type = GATE_INTERRUPT, .address = entry->address};
}

/* kernel-state: the kernel runs on the selector of a gate, or on STAR's. */
static term kernel_selector(segment *seg)
{
    const check_target *target = seg->target;
    address_list known = {0};
    EACH(each, target->tables.gates)
        list_include(seg->pool, &known, each->through.selector & 0xfffc);
    if (target->has_star)
        list_include(seg->pool, &known, target->facts.star >> 32 & 0xfffc);
    term cs = segment_word(seg, seg->entry->gate->through.selector & 0xfffc);
    EACH(each, known)
        cs =
            term_ite(term_is(term_resize(seg->user.word[FIELD_CS], 16), *each), segment_word(seg, *each), cs);
    return cs;
}

/* A gate with no stack of its own has gone wrong by then, and is run as if on the kernel's. */
static bool saves_users_rsp(const entry_point *entry)
{
    return entry->interrupts && entry->interrupts->stack.kind == STACK_OF_USER && gate_of(entry).ist;
}

static term interrupted_flags(const segment *seg)
{
    const interruption found = seg->entry->interrupts ? *seg->entry->interrupts : (interruption){0};
    const bool lacks_df = seg->entry->from_kernel && seg->target->lacks_std && !found.may_have_df;
    const uint64_t clear =
        (lacks_df ? FLAG_MASK(FLAG_DF) : 0) | (found.has_interrupts_off ? FLAG_MASK(FLAG_IF) : 0);
    term flags = flags_among(seg->user.word[FIELD_RFLAGS], SAVED_FLAGS & ~clear);
    return found.faulting ? term_with(OP_OR, flags, FLAG_MASK(FLAG_RF)) : flags;
}

static void describe_caller(segment *seg)
{
    const choice via = seg->entry->rule.via;
    term *user = seg->user.word;
    if (via == VIA_INTERRUPT || via == VIA_RESUME) {
        const interruption *found = seg->entry->interrupts;
        user[FIELD_RFLAGS] = interrupted_flags(seg);
        user[FIELD_CS] = with_privilege(seg, user[FIELD_CS]);
        /* Only AMD's SYSRET can leave ring 3 an SS with another RPL, that of STAR. */
        if (!seg->entry->from_kernel && via == VIA_INTERRUPT)
            user[FIELD_SS] = term_with(OP_OR, user[FIELD_SS],
                                       seg->target->has_star ? seg->target->facts.star >> 48 & 3 : 3);
        if (seg->entry->from_kernel && via == VIA_INTERRUPT) {
            user[FIELD_SS] =
                term_with(OP_AND, user[FIELD_SS], ~UINT64_C(7)); /* null, or of ring 0 and the GDT */
            user[FIELD_RSP] =
                segment_variable(seg, 64, "rsp", saves_users_rsp(seg->entry) ? TAINT_USER : TAINT_KERNEL);
            user[FIELD_RIP] = found && found->faulting ? segment_word(seg, found->faulting) : user[FIELD_RIP];
            user[FIELD_CS] = seg->entry->gate ? kernel_selector(seg) : user[FIELD_CS];
        }
        return;
    }
    const exit_instruction back = via == VIA_SYSCALL ? EXIT_SYSRETQ : EXIT_SYSRETL;
    user[FIELD_RFLAGS] = flags_among(user[FIELD_RFLAGS], RUNNING_FLAGS);
    user[FIELD_CS] = returns_user_cs(&seg->cpu, back);
    user[FIELD_SS] = returns_user_ss(&seg->cpu, back);
    if (via != VIA_SYSCALL)
        user[FIELD_RIP] = term_resize(term_resize(user[FIELD_RIP], 32), 64);
    if (via != VIA_SYSENTER) {
        user[FIELD_RCX] = user[FIELD_RIP];
        user[FIELD_R11] = user[FIELD_RFLAGS];
    }
}

static void doubt_resumption(segment *seg, const state *now, const resumption *taken)
{
    seg->certain = taken->is_guess         ? segment_truth(seg, false)
                   : taken->may_follow_sti ? seg->certain
                                           : term_is(now->word[CPU_IF], 0);
    seg->uncertainty = arena_printf(
        seg->pool,
        taken->is_guess
            ? "this goes wrong if %s can be given any frame that is laid out as %s saves it; say what "
              "it is given under [entry NAME] with `via = resume`, [frame] and [assume]"
            : "this goes wrong if %s, which resumes a frame of %s, can be called with interrupts on; "
              "begin it with CLI",
        seg->entry->name, taken->saved_by);
}

/* Kernel code that is reached with a frame on top of its stack, such as a new task's first instruction. */
static void resume(segment *seg, state *now)
{
    for (field each = 0; each < FIELD_RIP; each++)
        now->word[each] = segment_variable(seg, 64, field_name(each), TAINT_KERNEL);
    now->word[FIELD_RSP] = seg->stack;
    const resumption *taken = seg->entry->resumes;
    if (taken ? seg->swaps_gs : seg->target->rules->machine.swaps_gs != CHOICE_NO || seg->entry->cut_layout) {
        now->word[CPU_GS_BASE] = seg->kernel_gs;
        now->word[CPU_OTHER_GS_BASE] = seg->user_gs;
    }
    const uint64_t clear =
        FLAG_MASK(FLAG_TF) | FLAG_MASK(FLAG_NT) | FLAG_MASK(FLAG_DF) |
        (seg->entry->cut_layout || seg->entry->is_function || (taken && taken->has_interrupts_off) ||
                 seg->entry->rule.interrupts == INTERRUPTS_OFF ||
                 (seg->mode == SEGMENT_PROBE && *seg->entry->name)
             ? FLAG_MASK(FLAG_IF)
             : 0);
    step_set_rflags(now->word,
                    flags_among(segment_variable(seg, 64, "flags", TAINT_KERNEL), RUNNING_FLAGS & ~clear));
    if (taken)
        doubt_resumption(seg, now, taken);
}

/* Each CPU has stacks of its own. If the profile says that they lie in aligned blocks, the boot CPU's show
 * where. */
static term stack_of(segment *seg, unsigned ist)
{
    const formula *stated = seg->target->rules->machine.stack_size;
    const uint64_t of_boot_cpu = seg->target->tables.stacks[ist];
    term size = stated ? formula_value(seg, NULL, stated, NULL, NULL) : NULL;
    if (size && (!term_is_constant(size) || size->value < 16 || size->value & (size->value - 1)))
        ini_fail(stated->setting, &seg->error, "stack-size must be a constant power of two, at least 16");
    seg->stack_size = size && !seg->error ? size->value : 0;
    if (!seg->stack_size || !of_boot_cpu || !seg->entry->gate)
        return seg->stack;
    return term_with(OP_ADD, term_with(OP_AND, seg->stack, -seg->stack_size),
                     ((of_boot_cpu - 1) & (seg->stack_size - 1)) + 1);
}

static delivery enter_ring_0(segment *seg)
{
    static const event_source SOURCES[] = {[VIA_SYSCALL] = BY_SYSCALL,
                                           [VIA_SYSCALL32] = BY_SYSCALL32,
                                           [VIA_SYSENTER] = BY_SYSENTER,
                                           [VIA_INTERRUPT] = BY_HARDWARE};
    const entry_point *entry = seg->entry;
    entry_event taken = {.source = entry->is_fred ? BY_FRED : SOURCES[entry->rule.via],
                         .through = gate_of(entry),
                         .from_user = !entry->from_kernel,
                         .fmask = segment_word(seg, seg->target->fmask),
                         .target = segment_word(seg, entry->address)};
    taken.stacks[taken.through.ist] = stack_of(seg, taken.through.ist);
    if (entry->rule.error_code == CHOICE_YES)
        taken.error_code = segment_variable(seg, 64, "error_code", TAINT_KERNEL);
    if (entry->is_fred)
        taken.event_data = segment_variable(seg, 64, "event_data", TAINT_KERNEL);
    /* The entry exists, so its vendor is one that has the instruction. */
    return deliver(&seg->cpu, &seg->user, &taken);
}

/* The CPU rounds a gate's stack down to 16 bytes. A GS base that is not known is taken to be aligned. */
static term aligned_for_gate(segment *seg, term top)
{
    const place at = place_of(seg->space, top);
    const address_list bases = seg->target->gs_bases;
    uint64_t base = 0;
    for (unsigned i = 0; i < bases.count && at.where->base->tags & TAINT_MACHINE; i++)
        base |= bases.at[i];
    seg->implicit |= at.where->base->tags & TAINT_MACHINE && !bases.count ? IMPLICIT_ALIGNED_GS : 0;
    const bool is_placed = term_is_constant(top) || at.where->base->tags & TAINT_MACHINE;
    return is_placed ? term_with(OP_SUB, top, (base + (uint64_t)at.offset) % 16) : top;
}

/* What the CPU loads and pushes, and what the profile says that it or a stub outside the image does instead.
 */
static void load_and_push(segment *seg, state *now)
{
    const entry_rule *stated = &seg->entry->rule;
    const delivery made = stated->via == VIA_RESUME ? (delivery){0} : enter_ring_0(seg);
    if (stated->via == VIA_RESUME) {
        resume(seg, now);
    } else {
        step_set_rflags(now->word, made.state.word[FIELD_RFLAGS]);
        now->word[FIELD_RSP] = term_with(OP_ADD, made.state.word[FIELD_RSP], made.pushed_count * UINT64_C(8));
    }
    const bool stays_on_stack = seg->entry->from_kernel && seg->entry->gate && !gate_of(seg->entry).ist;
    for (field each = 0; each < FIELD_RIP && !stays_on_stack; each++) {
        term value =
            stated->start[each] ? formula_value(seg, NULL, stated->start[each], now, &seg->user) : NULL;
        now->word[each] = value ? value : now->word[each];
    }
    if (stated->start[FIELD_RSP] && stated->via == VIA_INTERRUPT && !stays_on_stack)
        now->word[FIELD_RSP] = aligned_for_gate(seg, now->word[FIELD_RSP]);
    memory_follow_stack(seg->space, now, false);
    for (unsigned i = made.pushed_count; i-- > 0;)
        push(seg, now, made.pushed[i]);
    term pushed = stated->push ? formula_value(seg, NULL, stated->push, now, &seg->user) : NULL;
    if (pushed)
        push(seg, now, pushed);
    memory_follow_stack(seg->space, now, false);
}

/* The words that a formula has read since `before` must stay what they are. */
static void stabilise_reads(segment *seg, state *now, const state *before)
{
    for (unsigned i = 0, old = 0; i < now->cell_count; i++) {
        if (old < before->cell_count && cell_order(&before->cells[old], &now->cells[i]) == 0)
            old++;
        else
            memory_stabilise(seg->space, now, place_address(now->cells[i].at));
    }
}

static void declare_width(segment *seg, state *now)
{
    const formula *la57 = seg->target->rules->machine.la57;
    const state *before = state_copy(seg->space, now);
    term wide = la57 ? formula_holds(seg, NULL, la57, now, NULL) : NULL;
    seg->cpu.la57 = wide ? wide : seg->cpu.la57;
    stabilise_reads(seg, now, before);
}

static void declare_alias(segment *seg, state *now, const alias_rule *stated)
{
    const state *before = state_copy(seg->space, now);
    term mirror = formula_value(seg, &stated->head, stated->mirror, now, NULL);
    term original = formula_value(seg, &stated->head, stated->original, now, NULL);
    term free_bits = stated->free_bits ? formula_value(seg, &stated->head, stated->free_bits, now, NULL)
                                       : segment_word(seg, 0);
    if (!mirror || !original || !free_bits)
        return;
    stabilise_reads(seg, now, before);
    list_add(seg->pool, &seg->space->aliases,
             {mirror, original, free_bits->ones, stated->read_only == CHOICE_YES});
    segment_rely_on(seg, &stated->head);
}

static void declare_memory(segment *seg, state *now)
{
    const profile *rules = seg->target->rules;
    EACH(stated, rules->stables) {
        term address = formula_value(seg, &stated->head, stated->value, now, NULL);
        if (address) {
            memory_stabilise(seg->space, now, address);
            segment_rely_on(seg, &stated->head);
        }
    }
    EACH(stated, rules->aliases)
        declare_alias(seg, now, stated);
    /* A waiver's condition speaks of memory as the event finds it, so those words are read at once. */
    EACH(stated, rules->waivers) {
        if (seg->entry->interrupts && stated->condition && stated->obligations >> FIRST_GATE_OBLIGATION &&
            segment_applies(seg, stated->entries))
            formula_value(seg, NULL, stated->condition, now, &seg->user);
    }
    /* Work flags that are found from the frame have to wait for it. */
    if (rules->machine.work_flags)
        seg->work_flags = formula_value(seg, &FORMULA_MAY_WAIT, rules->machine.work_flags, now, NULL);
    term mask =
        rules->machine.work_mask ? formula_value(seg, NULL, rules->machine.work_mask, NULL, NULL) : NULL;
    seg->stated_work = mask ? ~mask->zeros : UINT64_MAX;
    term cleared = rules->machine.work_cleared
                       ? formula_value(seg, NULL, rules->machine.work_cleared, NULL, NULL)
                       : NULL;
    seg->work_mask = seg->stated_work | seg->target->work_bits | (cleared ? ~cleared->zeros : 0);
}

/* With isolation on, user code ran on the user's page tables, and kernel code did not. */
static void assume_user_cr3(segment *seg, state *now)
{
    const machine_rule *stated = &seg->target->rules->machine;
    const bool resumes = seg->entry->rule.via == VIA_RESUME;
    if (!stated->isolation || !stated->user_cr3 || (resumes && seg->entry->from_kernel))
        return;
    if (stated->exempt_32_bit == CHOICE_YES && seg->entry->rule.via != VIA_SYSCALL && !resumes)
        return;
    term isolated = formula_holds(seg, &FORMULA_MAY_WAIT, stated->isolation, now, NULL);
    if (!isolated)
        return;
    seg->isolated = isolated;
    if (resumes)
        return;
    term kernels = term_resize(segment_variable(seg, 63, "kernel_cr3", TAINT_KERNEL), 64);
    const bool is_users =
        !seg->entry->from_kernel || (seg->entry->interrupts && seg->entry->interrupts->on_user_cr3);
    if (is_users)
        now->word[GHOST_KERNEL_CR3] = term_ite(isolated, kernels, now->word[CPU_CR3]);
    term on_users = formula_holds(seg, &FORMULA_MAY_WAIT, stated->user_cr3, now, NULL);
    if (on_users)
        segment_assume(seg, term_implies(isolated, is_users ? on_users : term_not(on_users)));
}

/* An entry is taken only in its own mode. Code that is resumed may run in either, as the profile tells. */
static void settle_fred(segment *seg, state *now)
{
    const check_target *target = seg->target;
    const formula *stated = target->has_fred ? target->rules->machine.fred : NULL;
    const state *before = state_copy(seg->space, now);
    term is_on = stated ? formula_holds(seg, NULL, stated, now, NULL) : NULL;
    stabilise_reads(seg, now, before);
    const bool is_known = seg->entry->rule.via != VIA_RESUME || seg->entry->cut_layout;
    seg->fred = is_known                                     ? segment_truth(seg, seg->entry->is_fred)
                : !target->has_fred || target->has_only_fred ? segment_truth(seg, target->has_fred)
                                                             : is_on;
    if (is_on && is_known)
        segment_assume(seg, term_equal(is_on, seg->fred));
}

/* The words between stand for the callers' own. */
static void prepare_call(segment *seg, state *now)
{
    enum { CALLERS_BYTES = 1024 };
    now->word[FIELD_RDI] = now->frame_base;
    now->word[FIELD_RSP] = term_with(OP_SUB, now->word[FIELD_RSP], CALLERS_BYTES);
    memory_follow_stack(seg->space, now, false);
    if (seg->entry->is_given_work)
        now->word[GHOST_UNSEEN_WORK] = now->word[FIELD_RSI];
}

static void describe_machine(segment *seg)
{
    seg->cpu = machine_new(seg->store, &seg->target->facts, NULL);
    seg->isolated = term_truth(seg->store, false);
    seg->user = frame_variables(seg->store, TAINT_USER);
    seg->user_gs = segment_variable(seg, 64, "user_gs", TAINT_MACHINE | TAINT_USER_GS);
    seg->pcids = segment_variable(seg, 1, "pcide", TAINT_KERNEL);
    seg->kernel_gs = segment_variable(seg, 64, "gs", TAINT_MACHINE | TAINT_KERNEL);
    seg->stack = segment_variable(seg, 64, "stack", TAINT_KERNEL);
    seg->swaps_gs = seg->target->swaps_gs;
    EACH(base, seg->target->gs_bases)
        home_may_equal(seg->space, seg->swaps_gs ? seg->kernel_gs : seg->user_gs, segment_word(seg, *base));
}

static void describe_gs(segment *seg, state *now)
{
    const interruption *found = seg->entry->interrupts;
    const bool is_swapped = (seg->entry->from_kernel || seg->entry->is_fred) && seg->swaps_gs &&
                            (!found || found->gs == GS_KERNELS);
    now->word[CPU_GS_BASE] = is_swapped ? seg->kernel_gs : seg->user_gs;
    now->word[CPU_OTHER_GS_BASE] = is_swapped ? seg->user_gs : seg->kernel_gs;
    if (found && found->gs == GS_LOST)
        now->word[CPU_OTHER_GS_BASE] = segment_variable(seg, 64, "other_gs", TAINT_MACHINE | TAINT_USER_GS);
}

/* The words that a faulting IRETQ has not popped. */
static void leave_five_words(segment *seg, state *now)
{
    for (size_t i = 0; i < IRET_WORD_COUNT; i++) {
        term word = segment_variable(seg, 64, field_name(IRET_WORDS[i]), TAINT_FRAME);
        memory_store(seg->space, now,
                     term_with(OP_ADD, seg->user.word[FIELD_RSP], 8 * (i + seg->entry->is_fred)),
                     IRET_WORDS[i] == FIELD_CS ? term_with(OP_OR, word, 3) : word);
    }
}

state *entry_state(segment *seg)
{
    describe_machine(seg);
    describe_caller(seg);
    state *now = ARENA_NEW(seg->pool, state, 1);
    now->path = term_truth(seg->store, true);
    for (field each = 0; each < FIELD_COUNT; each++) {
        now->word[GHOST_REFERENCE + each] = seg->user.word[each];
        if (each < FIELD_RIP)
            now->word[each] = seg->user.word[each];
    }
    now->word[CPU_STI_SHADOW] = term_constant(seg->store, 1, 0);
    now->word[GHOST_KERNEL_SELECTORS] = term_constant(seg->store, 4, 0);
    describe_gs(seg, now);
    now->word[CPU_FS_BASE] =
        segment_variable(seg, 64, "fs", TAINT_MACHINE | (seg->entry->from_kernel ? 0 : TAINT_USER));
    now->word[CPU_CR3] = now->word[GHOST_KERNEL_CR3] =
        term_resize(segment_variable(seg, 63, "cr3", TAINT_KERNEL), 64);
    now->word[CPU_CS] = segment_word(seg, seg->target->facts.star >> 32 & 0xfffc);
    now->word[CPU_SS] = term_resize(segment_variable(seg, 16, "kernel_ss", TAINT_MACHINE), 64);
    obligations_step(seg, now, (transition){.kind = AT_START});
    load_and_push(seg, now);
    const interruption *found = seg->entry->interrupts;
    if (found && found->faulting && !found->is_of_load && !saves_users_rsp(seg->entry))
        leave_five_words(seg, now);
    if (!*seg->entry->name)
        return now;

    settle_fred(seg, now);
    declare_width(seg, now);
    declare_memory(seg, now);
    assume_user_cr3(seg, now);
    if (seg->mode == SEGMENT_PROBE)
        return now;
    if (seg->entry->rule.via == VIA_RESUME)
        layout_resume(seg, now);
    if (seg->entry->is_function && now->frame_base)
        prepare_call(seg, now);

    formula_assume(seg, now->path, &seg->user);
    /* This saves a question for each instruction that runs with interrupts on. */
    if (seg->entry->is_fred && segment_decide(seg, seg->isolated) == ANSWER_UNSATISFIABLE)
        seg->isolated = segment_truth(seg, false);
    return now;
}
