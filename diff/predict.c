#include "diff/predict.h"

#include "smt/term/model.h"

G_STATIC_ASSERT((int)TRY_SYSRETQ == EXIT_SYSRETQ && (int)TRY_SYSRETL == EXIT_SYSRETL &&
                (int)TRY_SYSEXITQ == EXIT_SYSEXITQ && (int)TRY_SYSEXITL == EXIT_SYSEXITL &&
                (int)TRY_IRETQ == EXIT_IRETQ);

struct predictor {
    term_store *store;
    model *values;
    machine cpu;
    return_input input;
    outcome *built[RULE_COUNT + 1][TRY_COUNT]; /* by the rule that it lacks; RULE_COUNT is none */
};

predictor *predictor_new(rule_set omitted)
{
    predictor *const oracle = g_new0(predictor, 1);
    oracle->store = term_store_new();
    oracle->values = model_new();
    oracle->cpu = machine_variables(oracle->store);
    oracle->input = (return_input){.live = frame_variables(oracle->store, 0),
                                   .popped = frame_variables(oracle->store, 0),
                                   .code = term_variable(oracle->store, 64, "code", 0),
                                   .stack = term_variable(oracle->store, 64, "stack", 0),
                                   .omitted = omitted};
    return oracle;
}

void predictor_free(predictor *oracle)
{
    for (unsigned lacking = 0; lacking <= RULE_COUNT; lacking++)
        for (unsigned instruction = 0; instruction < TRY_COUNT; instruction++)
            g_free(oracle->built[lacking][instruction]);
    model_free(oracle->values);
    term_store_free(oracle->store);
    g_free(oracle);
}

static const outcome *outcome_of(predictor *oracle, exit_instruction instruction, rule lacking)
{
    outcome **const built = &oracle->built[lacking][instruction];
    if (!*built) {
        return_input input = oracle->input;
        input.instruction = instruction;
        input.omitted |= lacking == RULE_COUNT ? 0 : RULE_BIT(lacking);
        *built = g_new(outcome, 1);
        **built = returns_run(&oracle->cpu, &input);
    }
    return *built;
}

static void assign(predictor *oracle, platform where, const trial *tried)
{
    const term *const live = oracle->input.live.word, *const popped = oracle->input.popped.word;
    const struct {
        term variable;
        uint64_t value;
    } settings[] = {
        {oracle->cpu.amd, where.amd},
        {oracle->cpu.la57, where.la57},
        {oracle->cpu.star, tried->setup.star},
        {oracle->cpu.sysenter_cs, tried->setup.sysenter_cs},
        {oracle->cpu.cached_ss_usable, !tried->setup.null_ss},
        {oracle->input.code, tried->setup.code_descriptor},
        {oracle->input.stack, tried->setup.stack_descriptor},
        {live[FIELD_RCX], tried->rcx},
        {live[FIELD_RDX], tried->rdx},
        {live[FIELD_R11], tried->r11},
        {live[FIELD_RSP], tried->rsp},
        {live[FIELD_RFLAGS], tried->rflags},
        {popped[FIELD_RIP], tried->popped.rip},
        {popped[FIELD_CS], tried->popped.cs},
        {popped[FIELD_RFLAGS], tried->popped.rflags},
        {popped[FIELD_RSP], tried->popped.rsp},
        {popped[FIELD_SS], tried->popped.ss},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        model_set(oracle->values, settings[i].variable, settings[i].value);
}

effect predict_without(const question *asked, rule lacking)
{
    const outcome *const result = outcome_of(asked->oracle, asked->tried->instruction, lacking);
    model *const values = asked->oracle->values;
    assign(asked->oracle, asked->where, asked->tried);
    effect predicted = {
        .rip = model_value(values, result->state.word[FIELD_RIP]),
        .rflags = model_value(values, result->state.word[FIELD_RFLAGS]),
        .rsp = model_value(values, result->state.word[FIELD_RSP]),
        .rip_mask = model_value(values, result->rip_mask),
        .rsp_mask = model_value(values, result->rsp_mask),
        .cs = (uint16_t)model_value(values, result->state.word[FIELD_CS]),
        .ss = (uint16_t)model_value(values, result->state.word[FIELD_SS]),
        .error_code = (uint16_t)model_value(values, result->error_code),
        .vector = (uint8_t)model_value(values, result->vector),
        .faults = model_value(values, result->faults),
        .long_mode = model_value(values, result->long_mode),
        .default_32 = model_value(values, result->default_32),
        .traps_first = model_value(values, result->traps_first),
        .fetch_faults = model_value(values, result->fetch_faults),
    };
    for (rule which = 0; which < RULE_COUNT; which++)
        predicted.rules |= model_value(values, result->decides[which]) << which;
    return predicted;
}

effect predict(const question *asked)
{
    return predict_without(asked, RULE_COUNT);
}
