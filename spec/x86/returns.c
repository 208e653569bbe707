#include "spec/x86/returns.h"

#include "spec/x86/descriptor.h"

typedef struct {
    const machine *cpu;
    const return_input *input;
    term yes, no, zero;
    outcome result;
} execution;

/* Notes where a rule shapes the outcome, and returns where the model applies it. */
static term by_rule(execution *run, rule which, term condition)
{
    run->result.decides[which] = term_and(term_not(run->result.faults), condition);
    return run->input->omitted & RULE_BIT(which) ? run->no : condition;
}

/* The checks come in the hardware's order: the first that fails names the fault. */
static void fault_if(execution *run, rule which, term condition, uint64_t vector, term error_code)
{
    outcome *result = &run->result;
    const term raised = by_rule(run, which, condition);
    const term first = term_and(term_not(result->faults), raised);
    result->vector = term_ite(first, term_like(run->zero, vector), result->vector);
    result->error_code = term_ite(first, error_code, result->error_code);
    result->faults = term_or(result->faults, raised);
}

static term clear_bits(execution *run, rule which, term word, uint64_t bits)
{
    by_rule(run, which, term_not(term_is(term_with(OP_AND, word, bits), 0)));
    return run->input->omitted & RULE_BIT(which) ? word : term_with(OP_AND, word, ~bits);
}

static term force_ring_3(execution *run, rule which, term selector, term where)
{
    const term forced =
        by_rule(run, which, term_and(where, term_not(term_is(term_extract(selector, 0, 2), 3))));
    return term_ite(forced, term_with(OP_OR, selector, 3), selector);
}

static term load_flags(execution *run, term word, rule clears_vm, rule clears_reserved)
{
    word = clear_bits(run, clears_vm, word, FLAG_MASK(FLAG_VM));
    word = clear_bits(run, clears_reserved, word, ~(FLAGS_DEFINED | FLAGS_FIXED));
    return term_with(OP_OR, word, FLAGS_FIXED);
}

static term not_canonical(const execution *run, term address)
{
    return term_not(machine_canonical(run->cpu, address));
}

/* CS as the MSR gives it, before any RPL is forced. */
static term base_cs(const machine *cpu, exit_instruction instruction)
{
    const term base = exit_is_sysexit(instruction)
                          ? term_with(OP_ADD, term_extract(cpu->sysenter_cs, 0, 16), 16)
                          : term_extract(cpu->star, 48, 16);
    return term_with(OP_ADD, base, exit_is_32_bit(instruction) ? 0 : 16);
}

static term base_ss(const machine *cpu, exit_instruction instruction)
{
    return term_with(OP_ADD, base_cs(cpu, exit_is_sysexit(instruction) ? instruction : EXIT_SYSRETL), 8);
}

term returns_user_cs(const machine *cpu, exit_instruction instruction)
{
    return term_resize(term_with(OP_OR, base_cs(cpu, instruction), 3), 64);
}

term returns_user_ss(const machine *cpu, exit_instruction instruction)
{
    return term_resize(term_with(OP_OR, base_ss(cpu, instruction), 3), 64);
}

/* Neither SYSRET nor SYSEXIT reads the GDT: the caches get fixed flat segments. */
static void load_fixed_segments(execution *run)
{
    const bool narrow = exit_is_32_bit(run->input->instruction);
    run->result.long_mode = narrow ? run->no : run->yes;
    run->result.default_32 = narrow ? run->yes : run->no;
    run->result.rsp_mask = term_like(run->zero, narrow ? UINT32_MAX : UINT64_MAX);
}

static void sysret(execution *run)
{
    const machine *cpu = run->cpu;
    const exit_instruction instruction = run->input->instruction;
    const term intel = term_not(cpu->amd), rcx = run->input->live.word[FIELD_RCX];
    outcome *result = &run->result;
    term *word = result->state.word;

    if (instruction == EXIT_SYSRETQ) {
        const term noncanonical = not_canonical(run, rcx);
        fault_if(run, RULE_SYSRET_NONCANONICAL_INTEL, term_and(intel, noncanonical), VECTOR_GP, run->zero);
        result->fetch_faults = by_rule(run, RULE_SYSRET_NONCANONICAL_AMD, term_and(cpu->amd, noncanonical));
        word[FIELD_RIP] = rcx;
    } else {
        word[FIELD_RIP] = clear_bits(run, RULE_SYSRETL_TRUNCATES, rcx, ~(uint64_t)UINT32_MAX);
    }
    const term flags = clear_bits(run, RULE_SYSRET_CLEARS_RF, word[FIELD_R11], FLAG_MASK(FLAG_RF));
    word[FIELD_RFLAGS] = load_flags(run, flags, RULE_SYSRET_CLEARS_VM, RULE_SYSRET_CLEARS_RESERVED);
    word[FIELD_CS] =
        term_resize(force_ring_3(run, RULE_SYSRET_CS_RPL, base_cs(cpu, instruction), run->yes), 64);
    word[FIELD_SS] =
        term_resize(force_ring_3(run, RULE_SYSRET_SS_RPL_INTEL, base_ss(cpu, instruction), intel), 64);
    load_fixed_segments(run);
    /* AMD changes SS's selector and keeps its cache, which an interrupt into ring 0 leaves unusable. */
    const term stale = term_and(cpu->amd, term_not(cpu->cached_ss_usable));
    result->stack_usable = term_not(by_rule(run, RULE_SYSRET_CACHED_SS_AMD, stale));
    /* Unlike IRET, SYSRET single-steps by the TF that it has just loaded. */
    result->traps_first = by_rule(run, RULE_SYSRET_TRAPS_FIRST, term_bit(word[FIELD_R11], FLAG_TF));
}

static void sysexit(execution *run)
{
    const machine *cpu = run->cpu;
    const exit_instruction instruction = run->input->instruction;
    term *word = run->result.state.word;
    term rip = word[FIELD_RDX], rsp = word[FIELD_RCX];

    fault_if(run, RULE_SYSEXIT_UNDEFINED_AMD, cpu->amd, VECTOR_UD, run->zero);
    fault_if(run, RULE_SYSEXIT_NULL_CS, selector_same_entry(cpu->sysenter_cs, run->zero), VECTOR_GP,
             run->zero);
    if (instruction == EXIT_SYSEXITQ) {
        fault_if(run, RULE_SYSEXIT_NONCANONICAL_RIP, not_canonical(run, rip), VECTOR_GP, run->zero);
        fault_if(run, RULE_SYSEXIT_NONCANONICAL_RSP, not_canonical(run, rsp), VECTOR_GP, run->zero);
    } else {
        rip = clear_bits(run, RULE_SYSEXITL_TRUNCATES, rip, ~(uint64_t)UINT32_MAX);
        rsp = term_with(OP_AND, rsp, UINT32_MAX);
    }
    word[FIELD_RIP] = rip;
    word[FIELD_RSP] = rsp;
    /* The flags stay as they are, but RF ends with any instruction that does not load it. */
    word[FIELD_RFLAGS] = term_with(OP_AND, word[FIELD_RFLAGS], ~FLAG_MASK(FLAG_RF));
    word[FIELD_CS] = returns_user_cs(cpu, instruction);
    word[FIELD_SS] = returns_user_ss(cpu, instruction);
    load_fixed_segments(run);
    run->result.traps_first = by_rule(run, RULE_SYSEXIT_TRAPS_FIRST, term_bit(word[FIELD_RFLAGS], FLAG_TF));
}

static void check_code_segment(execution *run, term cs, term code)
{
    const term name = term_with(OP_AND, cs, 0xfffc), ring = term_extract(cs, 0, 2);
    const term dpl = term_extract(code, DESCRIPTOR_DPL, 2);
    const term is_code = term_and(term_bit(code, DESCRIPTOR_SEGMENT), term_bit(code, DESCRIPTOR_CODE));
    const term both_sizes = term_and(term_bit(code, DESCRIPTOR_LONG), term_bit(code, DESCRIPTOR_BIG));
    const term wrong_dpl = term_ite(term_bit(code, DESCRIPTOR_CONFORMING), term_below(ring, dpl),
                                    term_not(term_equal(ring, dpl)));

    fault_if(run, RULE_IRET_NULL_CS, selector_same_entry(cs, run->zero), VECTOR_GP, run->zero);
    fault_if(run, RULE_IRET_CS_TYPE, term_not(is_code), VECTOR_GP, name);
    fault_if(run, RULE_IRET_CS_SIZE, both_sizes, VECTOR_GP, name);
    fault_if(run, RULE_IRET_CS_DPL, wrong_dpl, VECTOR_GP, name);
    fault_if(run, RULE_IRET_CS_ABSENT, term_not(term_bit(code, DESCRIPTOR_PRESENT)), VECTOR_NP, name);
}

static void check_stack_segment(execution *run, term ss, term stack, term ring)
{
    const term name = term_with(OP_AND, ss, 0xfffc), null = selector_same_entry(ss, run->zero);
    const term is_data =
        term_and(term_bit(stack, DESCRIPTOR_SEGMENT), term_not(term_bit(stack, DESCRIPTOR_CODE)));
    const term writable = term_and(is_data, term_bit(stack, DESCRIPTOR_WRITABLE));
    const term right_rpl = term_equal(term_extract(ss, 0, 2), ring);
    const term right_dpl = term_equal(term_extract(stack, DESCRIPTOR_DPL, 2), ring);
    /* Only 64-bit code below ring 3 may run on a null SS, for which no descriptor is read. */
    const term needs_segment = term_or(term_is(ring, 3), term_not(run->result.long_mode));

    fault_if(run, RULE_IRET_NULL_SS, term_and(null, needs_segment), VECTOR_GP, run->zero);
    fault_if(run, RULE_IRET_SS_RPL, term_not(term_or(null, right_rpl)), VECTOR_GP, name);
    fault_if(run, RULE_IRET_SS_TYPE, term_not(term_or(null, writable)), VECTOR_GP, name);
    fault_if(run, RULE_IRET_SS_DPL, term_not(term_or(null, right_dpl)), VECTOR_GP, name);
    fault_if(run, RULE_IRET_SS_ABSENT, term_not(term_or(null, term_bit(stack, DESCRIPTOR_PRESENT))),
             VECTOR_SS, name);
}

static void load_selected_segments(execution *run, term code, term stack)
{
    outcome *result = &run->result;
    const term all = term_like(run->zero, UINT64_MAX), half = term_like(run->zero, UINT32_MAX);
    const term big = term_bit(stack, DESCRIPTOR_BIG),
               grows_up = term_not(term_bit(stack, DESCRIPTOR_CONFORMING));
    const term flat_stack = term_and(term_and(big, grows_up), descriptor_is_flat(stack));

    result->long_mode = term_bit(code, DESCRIPTOR_LONG);
    result->default_32 = term_bit(code, DESCRIPTOR_BIG);
    result->flat = term_or(result->long_mode, term_and(descriptor_is_flat(code), flat_stack));
    result->rip_mask = term_ite(result->long_mode, all, half);
    result->rsp_mask =
        term_ite(result->long_mode, all, term_ite(big, half, term_like(run->zero, UINT16_MAX)));
}

static void iretq(execution *run)
{
    const return_input *input = run->input;
    const term live_flags = input->live.word[FIELD_RFLAGS], rip = input->popped.word[FIELD_RIP];
    const term cs = frame_field(&input->popped, FIELD_CS), ss = frame_field(&input->popped, FIELD_SS);
    outcome *result = &run->result;
    term *word = result->state.word;

    load_selected_segments(run, input->code, input->stack);
    /* NT asks for a return to another task, and long mode has none. */
    fault_if(run, RULE_IRET_LIVE_NT, term_bit(live_flags, FLAG_NT), VECTOR_GP, run->zero);
    check_code_segment(run, cs, input->code);
    check_stack_segment(run, ss, input->stack, term_extract(cs, 0, 2));
    const term past_limit = term_below(descriptor_limit(input->code), term_resize(rip, 32));
    fault_if(run, RULE_IRET_NONCANONICAL, term_and(result->long_mode, not_canonical(run, rip)), VECTOR_GP,
             run->zero);
    fault_if(run, RULE_IRET_PAST_LIMIT, term_and(term_not(result->long_mode), past_limit), VECTOR_GP,
             run->zero);

    word[FIELD_RIP] = rip;
    word[FIELD_RSP] = input->popped.word[FIELD_RSP];
    word[FIELD_CS] = cs;
    word[FIELD_SS] = ss;
    word[FIELD_RFLAGS] =
        load_flags(run, input->popped.word[FIELD_RFLAGS], RULE_IRET_CLEARS_VM, RULE_IRET_CLEARS_RESERVED);
    result->traps_first = by_rule(run, RULE_IRET_TRAPS_FIRST, term_bit(live_flags, FLAG_TF));
}

outcome returns_run(const machine *cpu, const return_input *input)
{
    term_store *store = cpu->amd->store;
    const term yes = term_truth(store, true), no = term_truth(store, false),
               zero = term_constant(store, 64, 0);
    execution run = {cpu,
                     input,
                     yes,
                     no,
                     zero,
                     .result = {.faults = no,
                                .vector = zero,
                                .error_code = zero,
                                .state = input->live,
                                .rip_mask = term_like(zero, UINT64_MAX),
                                .flat = yes,
                                .stack_usable = yes,
                                .fetch_faults = no}};
    for (rule each = 0; each < RULE_COUNT; each++)
        run.result.decides[each] = no;

    if (input->instruction == EXIT_IRETQ)
        iretq(&run);
    else if (exit_is_sysexit(input->instruction))
        sysexit(&run);
    else
        sysret(&run);
    return run.result;
}
