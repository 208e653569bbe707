#include "spec/x86/return_pair.h"

#include "spec/x86/descriptor.h"

static const uint64_t USER_CODE_64 = 0x00affb000000ffff, USER_CODE_32 = 0x00cffb000000ffff,
                      USER_DATA = 0x00cff3000000ffff, KERNEL_CODE = 0x00af9b000000ffff,
                      KERNEL_DATA = 0x00cf93000000ffff;

static term with_entry(term selector, term entry, uint64_t descriptor, term otherwise)
{
    return term_ite(selector_same_entry(selector, entry), term_like(otherwise, descriptor), otherwise);
}

/* Later entries win. A kernel with no 32-bit tasks lets that slot fall on its own data segment. */
static term implied_by_star(const machine *cpu, term selector, term found)
{
    const term kernel = term_extract(cpu->star, 32, 16);
    found = with_entry(selector, returns_user_cs(cpu, EXIT_SYSRETL), USER_CODE_32, found);
    found = with_entry(selector, kernel, KERNEL_CODE, found);
    found = with_entry(selector, term_with(OP_ADD, kernel, 8), KERNEL_DATA, found);
    found = with_entry(selector, returns_user_ss(cpu, EXIT_SYSRETQ), USER_DATA, found);
    return with_entry(selector, returns_user_cs(cpu, EXIT_SYSRETQ), USER_CODE_64, found);
}

/* What the machine's GDT holds for a selector, or `otherwise` where nothing is known. A GDT that is not
 * listed agrees with STAR and, if the exit is a SYSEXIT, with SYSENTER_CS. */
static term descriptor_selected(const machine *cpu, const return_pair *leaving, term selector, term otherwise)
{
    const exit_instruction instruction = leaving->instruction;
    term found = otherwise;
    for (unsigned i = 0; i < cpu->facts.gdt_count; i++) {
        term held = term_like(otherwise, cpu->facts.gdt[i].descriptor);
        if (leaving->on_second_gdt)
            held = term_ite(leaving->on_second_gdt, term_like(otherwise, cpu->facts.gdt[i].second), held);
        found = term_ite(selector_same_entry(selector, term_like(selector, cpu->facts.gdt[i].selector)), held,
                         found);
    }
    if (cpu->facts.gdt_count || cpu->facts.any_gdt)
        return found;
    found = implied_by_star(cpu, selector, found);
    if (!exit_is_sysexit(instruction))
        return found;
    found = with_entry(selector, returns_user_ss(cpu, instruction), USER_DATA, found);
    return with_entry(selector, returns_user_cs(cpu, instruction),
                      exit_is_32_bit(instruction) ? USER_CODE_32 : USER_CODE_64, found);
}

const char *exit_name(exit_instruction instruction)
{
    static const char *const NAMES[] = {[EXIT_SYSRETQ] = "sysretq",
                                        [EXIT_SYSRETL] = "sysretl",
                                        [EXIT_SYSEXITQ] = "sysexit",
                                        [EXIT_SYSEXITL] = "sysexit",
                                        [EXIT_IRETQ] = "iretq"};
    return NAMES[instruction];
}

/* What `earlier` found, if it has already read this selector's entry. */
static term already_read(const return_input *earlier, term selector, term otherwise)
{
    const term cs = earlier->popped.word[FIELD_CS], ss = earlier->popped.word[FIELD_SS];
    return term_ite(selector_same_entry(selector, cs), earlier->code,
                    term_ite(selector_same_entry(selector, ss), earlier->stack, otherwise));
}

static return_input iretq_input(const machine *cpu, const return_pair *leaving, const frame *live,
                                const frame *popped, term other_code, term other_stack)
{
    const term cs = popped->word[FIELD_CS], ss = popped->word[FIELD_SS];
    other_stack = term_ite(selector_same_entry(ss, cs), other_code, other_stack);
    return (return_input){.instruction = EXIT_IRETQ,
                          .live = *live,
                          .popped = *popped,
                          .code = descriptor_selected(cpu, leaving, cs, other_code),
                          .stack = descriptor_selected(cpu, leaving, ss, other_stack)};
}

return_input return_pair_reference_input(const machine *cpu, const return_pair *leaving)
{
    frame live = leaving->reference;
    live.word[FIELD_RFLAGS] = term_like(live.word[FIELD_RFLAGS], FLAGS_FIXED);
    return iretq_input(cpu, leaving, &live, &leaving->reference, cpu->other_code, cpu->other_stack);
}

static bool same_field(const frame *a, const frame *b, field which)
{
    return frame_field(a, which) == frame_field(b, which);
}

return_input return_pair_exit_input(const machine *cpu, const return_pair *leaving)
{
    const frame *popped = &leaving->popped;
    if (leaving->instruction != EXIT_IRETQ)
        return (return_input){.instruction = leaving->instruction, .live = leaving->live};
    if (same_field(popped, &leaving->reference, FIELD_CS) &&
        same_field(popped, &leaving->reference, FIELD_SS))
        return iretq_input(cpu, leaving, &leaving->live, popped, cpu->other_code, cpu->other_stack);
    const return_input reference = return_pair_reference_input(cpu, leaving);
    return iretq_input(cpu, leaving, &leaving->live, popped,
                       already_read(&reference, popped->word[FIELD_CS], cpu->stray_code),
                       already_read(&reference, popped->word[FIELD_SS], cpu->stray_stack));
}

outcome return_pair_exit_outcome(const machine *cpu, const return_pair *leaving)
{
    const return_input input = return_pair_exit_input(cpu, leaving);
    return returns_run(cpu, &input);
}

outcome return_pair_reference_outcome(const machine *cpu, const return_pair *leaving)
{
    const return_input input = return_pair_reference_input(cpu, leaving);
    return returns_run(cpu, &input);
}

term return_pair_field_agrees(const return_pair *leaving, const outcome *actual, const outcome *reference,
                              field which)
{
    const term ours = actual->state.word[which], theirs = reference->state.word[which];
    const bool excusable =
        leaving->instruction != EXIT_IRETQ && which < (field)REGISTER_COUNT && which != FIELD_RSP;
    if (excusable && (leaving->clobbers & FIELD_BIT(which)))
        return term_truth(ours->store, true);
    if (which != FIELD_RSP)
        return term_equal(ours, theirs);
    return term_ite(reference->long_mode, term_equal(ours, theirs),
                    term_equal(term_resize(ours, 32), term_resize(theirs, 32)));
}

static term same_segments(const outcome *actual, const outcome *reference)
{
    const term mode = term_and(term_equal(actual->long_mode, reference->long_mode),
                               term_equal(actual->default_32, reference->default_32));
    return term_and(mode, term_and(term_equal(actual->flat, reference->flat), actual->stack_usable));
}

/* IRETQ's fault comes on the kernel's stack, where a handler expects it. That of SYSRET or SYSEXIT never
 * matches it, whatever the vector. */
static term equivalent(const return_pair *leaving, const outcome *actual, const outcome *reference)
{
    term same;
    if (leaving->instruction == EXIT_IRETQ) {
        /* With equal words only live NT can set the two apart, and it raises #GP(0). */
        const term plain = term_and(term_is(reference->vector, VECTOR_GP), term_is(reference->error_code, 0));
        same = term_implies(actual->decides[RULE_IRET_LIVE_NT], plain);
    } else {
        same =
            term_and(term_not(term_or(actual->faults, reference->faults)), same_segments(actual, reference));
    }
    for (field each = 0; each < FIELD_COUNT; each++)
        same = term_and(same, return_pair_field_agrees(leaving, actual, reference, each));
    return same;
}

/* A fault is for the other two obligations to report. */
static term steps_alike(const outcome *actual, const outcome *reference)
{
    const term same_flag = term_equal(term_bit(actual->state.word[FIELD_RFLAGS], FLAG_TF),
                                      term_bit(reference->state.word[FIELD_RFLAGS], FLAG_TF));
    const term alike = term_and(same_flag, term_equal(actual->traps_first, reference->traps_first));
    return term_or(alike, term_or(actual->faults, reference->faults));
}

/* The common IRETQ, which needs no model: it is the reference. */
static bool is_the_reference(const return_pair *leaving, obligation which)
{
    const term flags = leaving->live.word[FIELD_RFLAGS];
    if (leaving->instruction != EXIT_IRETQ || !term_is_false(term_bit(flags, FLAG_NT)) ||
        !term_is_false(term_bit(flags, FLAG_TF)))
        return false;
    for (field each = 0; each < FIELD_COUNT; each++) {
        const bool popped = each == FIELD_RSP || each >= (field)REGISTER_COUNT;
        if ((popped || which == OBLIGATION_EQUIVALENCE) &&
            !same_field(popped ? &leaving->popped : &leaving->live, &leaving->reference, each))
            return false;
    }
    return true;
}

term return_pair_keeps(const machine *cpu, const return_pair *leaving, obligation which)
{
    g_assert(which <= OBLIGATION_NO_KERNEL_FAULT);
    if (is_the_reference(leaving, which))
        return term_truth(cpu->amd->store, true);
    const outcome actual = return_pair_exit_outcome(cpu, leaving);
    const outcome reference = return_pair_reference_outcome(cpu, leaving);
    term kept = term_not(actual.faults);
    if (which == OBLIGATION_EQUIVALENCE)
        kept = equivalent(leaving, &actual, &reference);
    else if (which == OBLIGATION_SINGLE_STEP)
        kept = steps_alike(&actual, &reference);
    else if (leaving->instruction == EXIT_IRETQ)
        kept = term_or(kept, reference.faults);
    return exit_is_sysexit(leaving->instruction) ? term_or(cpu->amd, kept) : kept;
}

frame return_pair_arrival(const machine *cpu, const return_pair *leaving)
{
    return return_pair_exit_outcome(cpu, leaving).state;
}

term return_pair_completes(const machine *cpu, const return_pair *leaving)
{
    return term_not(return_pair_exit_outcome(cpu, leaving).faults);
}

term return_pair_in_64_bit_mode(const machine *cpu, const return_pair *leaving)
{
    const outcome actual = return_pair_exit_outcome(cpu, leaving);
    return term_and(term_not(actual.faults), actual.long_mode);
}
