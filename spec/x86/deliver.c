#include "spec/x86/deliver.h"

static void clear_flags(delivery *result, uint64_t flags)
{
    result->state.word[FIELD_RFLAGS] = term_with(OP_AND, result->state.word[FIELD_RFLAGS], ~flags);
}

static void fault_if(delivery *result, term condition, unsigned vector, uint64_t code)
{
    if (!term_is_false(result->faults) || term_is_false(condition))
        return;
    result->faults = condition;
    result->fault_vector = vector;
    result->fault_code = code;
}

/* Neither this nor SYSENTER reads the GDT. RSP stays the caller's. */
static void by_syscall(const machine *cpu, const entry_event *event, delivery *result)
{
    term *word = result->state.word, selector = term_extract(cpu->star, 32, 16);
    if (event->source == BY_SYSCALL32)
        fault_if(result, term_not(cpu->amd), VECTOR_UD, 0);
    clear_flags(result, FLAG_MASK(FLAG_RF));
    word[FIELD_RCX] = word[FIELD_RIP];
    word[FIELD_R11] = word[FIELD_RFLAGS];
    word[FIELD_RFLAGS] =
        term_binary(OP_AND, word[FIELD_RFLAGS], term_with(OP_OR, term_complement(event->fmask), FLAGS_FIXED));
    word[FIELD_RIP] = event->target;
    word[FIELD_CS] = term_resize(term_with(OP_AND, selector, 0xfffc), 64);
    word[FIELD_SS] = term_resize(term_with(OP_ADD, selector, 8), 64);
}

/* It saves nothing, and leaves TF, NT, DF and AC as the user had them. */
static void by_sysenter(const machine *cpu, const entry_event *event, delivery *result)
{
    term *word = result->state.word, selector = term_with(OP_AND, term_resize(cpu->sysenter_cs, 16), 0xfffc);
    fault_if(result, cpu->amd, VECTOR_UD, 0);
    fault_if(result, term_is(selector, 0), VECTOR_GP, 0);
    clear_flags(result, FLAG_MASK(FLAG_IF) | FLAG_MASK(FLAG_VM) | FLAG_MASK(FLAG_RF));
    word[FIELD_RIP] = event->target;
    word[FIELD_RSP] = event->stacks[0];
    word[FIELD_CS] = term_resize(selector, 64);
    word[FIELD_SS] = term_resize(term_with(OP_ADD, selector, 8), 64);
}

static void check_gate(const entry_event *event, delivery *result)
{
    const gate *through = &event->through;
    const bool is_forbidden = event->source == BY_INT && event->from_user && through->dpl < 3;
    const uint64_t code = event->vector * 8 + 2 + (event->source == BY_HARDWARE);
    term_store *store = result->faults->store;
    fault_if(result, term_truth(store, through->type == GATE_INVALID || is_forbidden), VECTOR_GP, code);
    fault_if(result, term_truth(store, !through->present), VECTOR_NP, code);
}

/* It leaves DF and AC as they were, and a trap gate leaves IF too. */
static void by_gate(const frame *interrupted, const entry_event *event, delivery *result)
{
    const gate *through = &event->through;
    term *word = result->state.word;
    check_gate(event, result);
    if (event->error_code)
        result->pushed[result->pushed_count++] = event->error_code;
    for (size_t i = 0; i < IRET_WORD_COUNT; i++)
        result->pushed[result->pushed_count++] = interrupted->word[IRET_WORDS[i]];
    term top = through->ist || event->from_user ? event->stacks[through->ist] : word[FIELD_RSP];
    top = (top->zeros & 15) == 15 ? top : term_with(OP_AND, top, ~UINT64_C(15));
    word[FIELD_RSP] = term_with(OP_ADD, top, -(uint64_t)result->pushed_count * 8);
    clear_flags(result, FLAG_MASK(FLAG_TF) | FLAG_MASK(FLAG_NT) | FLAG_MASK(FLAG_RF) | FLAG_MASK(FLAG_VM) |
                            (through->type == GATE_TRAP ? 0 : FLAG_MASK(FLAG_IF)));
    word[FIELD_RIP] = term_like(top, through->address);
    word[FIELD_CS] = term_like(top, through->selector & 0xfffcU);
    word[FIELD_SS] = event->from_user ? term_like(top, 0) : word[FIELD_SS];
}

delivery deliver(const machine *cpu, const frame *interrupted, const entry_event *event)
{
    delivery result = {.faults = term_truth(cpu->amd->store, false), .state = *interrupted};
    if (event->source == BY_SYSENTER)
        by_sysenter(cpu, event, &result);
    else if (event->source == BY_SYSCALL || event->source == BY_SYSCALL32)
        by_syscall(cpu, event, &result);
    else
        by_gate(interrupted, event, &result);
    return result;
}
