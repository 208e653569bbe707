#include "diff/entry_predict.h"

G_STATIC_ASSERT(GUEST_STACKS == 1 + IST_COUNT && ENTRY_STACK_WORDS == IRET_WORD_COUNT + 1);

/* A store keeps every constant that it has seen, so it is replaced at this size. */
enum { STORE_TERMS = 1500 };

struct entry_predictor {
    term_store *store;
    frame others; /* a variable for each register, of which a trial sets few */
    rule_set omitted;
};

static void open_store(entry_predictor *oracle)
{
    oracle->store = term_store_new();
    oracle->others = frame_variables(oracle->store, 0);
}

entry_predictor *entry_predictor_new(rule_set omitted)
{
    entry_predictor *const oracle = g_new0(entry_predictor, 1);
    oracle->omitted = omitted;
    open_store(oracle);
    return oracle;
}

void entry_predictor_free(entry_predictor *oracle)
{
    term_store_free(oracle->store);
    g_free(oracle);
}

static term word(const entry_question *asked, uint64_t value)
{
    return term_constant(asked->oracle->store, 64, value);
}

/* A fault sets RF in the flags to return to, and an instruction that completes clears it. SYSCALL and
 * SYSENTER get it live, since what they do with it is the model's to say. */
static uint64_t flags_to_return_to(const entry_trial *tried)
{
    const cause_facts *const cause = &CAUSES[tried->cause];
    if (cause->is_fault)
        return tried->from.rflags | FLAG_MASK(FLAG_RF);
    return tried->from.rflags & ~(cause->length && cause_takes_gate(tried->cause) ? FLAG_MASK(FLAG_RF) : 0);
}

static frame interrupted_by(const entry_question *asked)
{
    const entry_trial *const tried = asked->tried;
    frame state = asked->oracle->others;
    state.word[FIELD_RIP] = word(asked, tried->from.rip + CAUSES[tried->cause].length);
    state.word[FIELD_CS] = word(asked, tried->from.cs);
    state.word[FIELD_RFLAGS] = word(asked, flags_to_return_to(tried));
    state.word[FIELD_RSP] = word(asked, tried->from.rsp);
    state.word[FIELD_SS] = word(asked, tried->from.ss);
    state.word[FIELD_RCX] = word(asked, tried->rcx);
    state.word[FIELD_R11] = word(asked, tried->r11);
    return state;
}

static uint64_t error_code_of(const entry_trial *tried)
{
    enum { PAGE_FAULT_USER = 4 };
    if (tried->cause == CAUSE_READ)
        return tried->from.cs & 3 ? PAGE_FAULT_USER : 0;
    return tried->selector & ~3U;
}

static entry_event event_of(const entry_question *asked)
{
    const entry_trial *const tried = asked->tried;
    entry_event event = {.source = entry_source(tried), .from_user = tried->from.cs & 3};
    if (!cause_takes_gate(tried->cause)) {
        event.fmask = word(asked, tried->fmask);
        event.target = word(asked, entry_msr_target(tried));
        event.stacks[0] = word(asked, tried->sysenter_esp);
        return event;
    }
    event.vector = tried->vector;
    event.through = gate_decode(tried->gate[0], tried->gate[1]);
    if (event.source == BY_HARDWARE && vector_has_error_code(event.vector))
        event.error_code = word(asked, error_code_of(tried));
    for (size_t i = 0; i < GUEST_STACKS; i++)
        event.stacks[i] = word(asked, tried->stacks[i]);
    return event;
}

static uint64_t folded(term value)
{
    g_assert(term_is_constant(value));
    return value->value;
}

static entry_effect effect_of(const delivery *result, const frame *before)
{
    const term *const after = result->state.word;
    entry_effect predicted = {.state = {folded(after[FIELD_RIP]), folded(after[FIELD_CS]),
                                        folded(after[FIELD_RFLAGS]), folded(after[FIELD_RSP]),
                                        folded(after[FIELD_SS])},
                              .rcx = folded(after[FIELD_RCX]),
                              .r11 = folded(after[FIELD_R11]),
                              .pushed_count = result->pushed_count,
                              .rules = result->rules,
                              .fault_code = (uint16_t)result->fault_code,
                              .fault_vector = (uint8_t)result->fault_vector,
                              .faults = folded(result->faults),
                              .traps_first = folded(result->traps_first)};
    for (unsigned i = 0; i < result->pushed_count; i++)
        predicted.pushed[i] = folded(result->pushed[i]);
    for (field which = 0; which < (field)REGISTER_COUNT; which++)
        if (!term_is_constant(before->word[which]) && after[which] != before->word[which])
            predicted.changed |= (uint16_t)FIELD_BIT(which);
    return predicted;
}

entry_effect entry_predict(const entry_question *asked, rule_set lacking)
{
    entry_predictor *const oracle = asked->oracle;
    if (term_store_size(oracle->store) > STORE_TERMS) {
        term_store_free(oracle->store);
        open_store(oracle);
    }
    const machine cpu = {.amd = term_truth(oracle->store, asked->where.amd),
                         .la57 = term_truth(oracle->store, asked->where.la57),
                         .star = word(asked, asked->tried->star),
                         .sysenter_cs = word(asked, asked->tried->sysenter_cs)};
    const frame interrupted = interrupted_by(asked);
    entry_event event = event_of(asked);
    event.omitted = oracle->omitted | lacking;
    const delivery result = deliver(&cpu, &interrupted, &event);
    entry_effect predicted = effect_of(&result, &interrupted);
    predicted.lacking = lacking;
    return predicted;
}
