#include "exec/memory/normalise.h"

#include "smt/term/rewrite.h"

static uint64_t excess_at(term value, term variable, uint64_t sample)
{
    g_autoptr(model) values = model_new();
    model_set(values, variable, sample);
    return model_value(values, value) - sample;
}

static bool is_plain(term value)
{
    return !value->operand[0] || value->op == OP_ITE || value->zeros || value->ones ||
           (value->op == OP_ADD && !value->operand[0]->operand[0]);
}

term normalise(address_space *space, term value)
{
    if (value->width != 64 || is_plain(value) || !space->prover)
        return value;
    term variable = term_only_variable(value);
    if (!variable || variable->width != 64)
        return value;
    /* Two samples spare the solver nearly every question. */
    static const uint64_t SAMPLE = 0x9e3779b97f4a7c15;
    const uint64_t excess = excess_at(value, variable, SAMPLE);
    if (excess != excess_at(value, variable, ~SAMPLE))
        return value;
    term sum = term_with(OP_ADD, variable, excess);
    return solver_decide(space->prover, term_not(term_equal(value, sum)), NULL) == ANSWER_UNSATISFIABLE
               ? sum
               : value;
}
