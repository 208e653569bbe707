#include "spec/x86/deliver.h"

typedef struct {
    const machine *cpu;
    const entry_event *event;
    term no;
    delivery result;
} execution;

/* Notes that a rule shapes the outcome if `matters`, and returns whether the model then applies it. */
static bool applies(execution *run, delivery_rule which, bool matters)
{
    if (matters && !term_is_true(run->result.faults))
        run->result.rules |= RULE_BIT(which);
    return matters && !(run->event->omitted & RULE_BIT(which));
}

static term by_rule(execution *run, delivery_rule which, term with, term without)
{
    return applies(run, which, with != without) ? with : without;
}

static void load(execution *run, delivery_rule which, field into, term value)
{
    run->result.state.word[into] = by_rule(run, which, value, run->result.state.word[into]);
}

static void clear_flag(execution *run, delivery_rule which, flag cleared)
{
    load(run, which, FIELD_RFLAGS,
         term_with(OP_AND, run->result.state.word[FIELD_RFLAGS], ~FLAG_MASK(cleared)));
}

/* Long mode cannot set VM, so no rule stands for this. */
static void clear_vm(execution *run)
{
    term *word = run->result.state.word;
    word[FIELD_RFLAGS] = term_with(OP_AND, word[FIELD_RFLAGS], ~FLAG_MASK(FLAG_VM));
}

static term in_ring_0(execution *run, delivery_rule which, term selector)
{
    return by_rule(run, which, term_with(OP_AND, selector, 0xfffc), selector);
}

/* The checks come in the hardware's order: the first that fails names the fault. */
static void fault_if(execution *run, delivery_rule which, term condition, unsigned vector)
{
    delivery *result = &run->result;
    const term raised = by_rule(run, which, condition, run->no);
    if (term_is_false(result->faults) && !term_is_false(raised))
        result->fault_vector = vector;
    result->faults = term_or(result->faults, raised);
}

static void step_by_new_tf(execution *run, delivery_rule which)
{
    run->result.traps_first =
        by_rule(run, which, term_bit(run->result.state.word[FIELD_RFLAGS], FLAG_TF), run->no);
}

/* Neither this nor SYSENTER reads the GDT. RSP stays the caller's. */
static void by_syscall(execution *run)
{
    const entry_event *event = run->event;
    term *word = run->result.state.word, selector = term_extract(run->cpu->star, 32, 16);
    if (event->source == BY_SYSCALL32)
        fault_if(run, RULE_SYSCALL32_UNDEFINED_INTEL, term_not(run->cpu->amd), VECTOR_UD);
    clear_flag(run, RULE_SYSCALL_CLEARS_RF, FLAG_RF);
    load(run, RULE_SYSCALL_SAVES_RIP, FIELD_RCX, word[FIELD_RIP]);
    load(run, RULE_SYSCALL_SAVES_FLAGS, FIELD_R11, word[FIELD_RFLAGS]);
    term kept = term_complement(event->fmask);
    kept = by_rule(run, RULE_SYSCALL_KEEPS_BIT_1, term_with(OP_OR, kept, FLAGS_FIXED), kept);
    load(run, RULE_SYSCALL_MASKS_FLAGS, FIELD_RFLAGS, term_binary(OP_AND, word[FIELD_RFLAGS], kept));
    word[FIELD_RIP] = event->target;
    word[FIELD_CS] = term_resize(in_ring_0(run, RULE_SYSCALL_CS_RPL, selector), 64);
    word[FIELD_SS] = term_resize(term_with(OP_ADD, selector, 8), 64);
    step_by_new_tf(run, RULE_SYSCALL_TRAPS_FIRST);
}

/* It saves nothing, and leaves TF, NT, DF and AC as the user had them. */
static void by_sysenter(execution *run)
{
    term *word = run->result.state.word, selector = term_resize(run->cpu->sysenter_cs, 16);
    fault_if(run, RULE_SYSENTER_UNDEFINED_AMD, run->cpu->amd, VECTOR_UD);
    fault_if(run, RULE_SYSENTER_NULL_CS, term_is(term_with(OP_AND, selector, 0xfffc), 0), VECTOR_GP);
    clear_flag(run, RULE_SYSENTER_CLEARS_IF, FLAG_IF);
    clear_flag(run, RULE_SYSENTER_CLEARS_RF, FLAG_RF);
    clear_vm(run);
    load(run, RULE_SYSENTER_LOADS_RSP, FIELD_RSP, run->event->stacks[0]);
    selector = in_ring_0(run, RULE_SYSENTER_CS_RPL, selector);
    word[FIELD_RIP] = run->event->target;
    word[FIELD_CS] = term_resize(selector, 64);
    word[FIELD_SS] = term_resize(term_with(OP_ADD, selector, 8), 64);
    step_by_new_tf(run, RULE_SYSENTER_TRAPS_FIRST);
}

/* The vector of the fault that the gate raises, or 0. */
static unsigned gate_fault(execution *run)
{
    const entry_event *event = run->event;
    const gate *through = &event->through;
    if (applies(run, RULE_GATE_TYPE, through->type == GATE_INVALID))
        return VECTOR_GP;
    if (event->from_user && through->dpl < 3 &&
        !applies(run, RULE_GATE_DPL_SPARES_HARDWARE, event->source == BY_HARDWARE) &&
        applies(run, RULE_GATE_DPL, true))
        return VECTOR_GP;
    return applies(run, RULE_GATE_ABSENT, !through->present) ? VECTOR_NP : 0;
}

static void check_gate(execution *run)
{
    const unsigned vector = run->event->vector;
    const bool is_external = run->event->source == BY_HARDWARE;
    delivery *result = &run->result;
    result->fault_vector = gate_fault(run);
    if (!result->fault_vector)
        return;
    if (applies(run, RULE_GATE_DOUBLE_FAULT, is_external && vector_escalates(vector)))
        result->fault_vector = VECTOR_DF;
    else
        result->fault_code = vector * 8 + 2 + applies(run, RULE_GATE_EXTERNAL_BIT, is_external);
    result->faults = term_not(run->no);
}

static void push_frame(execution *run)
{
    const entry_event *event = run->event;
    delivery *result = &run->result;
    term *word = result->state.word, top = word[FIELD_RSP];
    if (applies(run, RULE_GATE_ERROR_CODE, event->error_code != NULL))
        result->pushed[result->pushed_count++] = event->error_code;
    for (size_t i = 0; i < IRET_WORD_COUNT; i++)
        result->pushed[result->pushed_count++] = word[IRET_WORDS[i]];
    if (applies(run, RULE_GATE_IST, event->through.ist != 0))
        top = event->stacks[event->through.ist];
    else if (applies(run, RULE_GATE_RSP0, event->from_user))
        top = event->stacks[0];
    if (applies(run, RULE_GATE_ALIGNS_STACK, (top->zeros & 15) != 15))
        top = term_with(OP_AND, top, ~UINT64_C(15));
    word[FIELD_RSP] = term_with(OP_ADD, top, -(uint64_t)result->pushed_count * 8);
}

/* It leaves DF and AC as they were. */
static void by_gate(execution *run)
{
    const gate *through = &run->event->through;
    term *word = run->result.state.word, flags = word[FIELD_RFLAGS];
    check_gate(run);
    push_frame(run);
    clear_flag(run, RULE_GATE_CLEARS_TF, FLAG_TF);
    clear_flag(run, RULE_GATE_CLEARS_NT, FLAG_NT);
    clear_flag(run, RULE_GATE_CLEARS_RF, FLAG_RF);
    clear_vm(run);
    if (!(flags->zeros & FLAG_MASK(FLAG_IF)) &&
        !applies(run, RULE_GATE_TRAP_KEEPS_IF, through->type == GATE_TRAP))
        clear_flag(run, RULE_GATE_CLEARS_IF, FLAG_IF);
    word[FIELD_RIP] = term_like(flags, through->address);
    word[FIELD_CS] = in_ring_0(run, RULE_GATE_CS_RPL, term_like(flags, through->selector));
    if (run->event->from_user)
        load(run, RULE_GATE_NULL_SS, FIELD_SS, term_like(flags, 0));
}

/* Every event pushes 64 bytes. The upper parts of `interrupted`'s CS and SS say which event it is. */
static void by_fred(execution *run)
{
    const entry_event *event = run->event;
    delivery *result = &run->result;
    term *word = result->state.word,
         selector = term_resize(term_with(OP_AND, term_extract(run->cpu->star, 32, 16), 0xfffc), 64);
    result->pushed[result->pushed_count++] = event->error_code;
    for (size_t i = 0; i < IRET_WORD_COUNT; i++)
        result->pushed[result->pushed_count++] = word[IRET_WORDS[i]];
    result->pushed[result->pushed_count++] = event->event_data;
    result->pushed[result->pushed_count++] = term_like(selector, 0);
    word[FIELD_RSP] = term_with(OP_SUB, term_with(OP_AND, event->stacks[0], ~UINT64_C(63)), 64);
    word[FIELD_RFLAGS] = term_like(selector, FLAGS_FIXED);
    word[FIELD_RIP] = term_with(OP_ADD, term_with(OP_AND, event->target, ~UINT64_C(0xfff)),
                                event->from_user ? 0 : FRED_KERNEL_ENTRY);
    word[FIELD_CS] = selector;
    word[FIELD_SS] = term_with(OP_ADD, selector, 8);
}

delivery deliver(const machine *cpu, const frame *interrupted, const entry_event *event)
{
    const term no = term_truth(cpu->amd->store, false);
    execution run = {cpu, event, no, .result = {.faults = no, .state = *interrupted, .traps_first = no}};
    if (event->source == BY_SYSENTER)
        by_sysenter(&run);
    else if (event->source == BY_SYSCALL || event->source == BY_SYSCALL32)
        by_syscall(&run);
    else if (event->source == BY_FRED)
        by_fred(&run);
    else
        by_gate(&run);
    return run.result;
}
