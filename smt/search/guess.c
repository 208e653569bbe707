#include "smt/search/guess.h"

enum { PLAIN_ROUNDS = 6, ROUNDS = 40, NESTING = 8 };

typedef struct {
    model *values;
    uint32_t dice; /* 0 in the plain rounds, which change as little as they can */
    unsigned nesting;
} search;

static void repair(search *work, term formula, bool wanted);

static bool ventures(search *work)
{
    work->dice = work->dice ? work->dice * 1664525 + 1013904223 : 0;
    return work->dice >> 30 == 3;
}

/* Tries to give these bits of `a` their values in `wanted`, by changing one variable under it. */
static void force(search *work, term a, uint64_t bits, uint64_t wanted)
{
    model *values = work->values;
    term left = a->operand[0], right = a->operand[1];
    const uint64_t whole = (model_value(values, a) & ~bits) | (wanted & bits);
    if (whole == model_value(values, a))
        return;
    switch (a->op) {
    case OP_VARIABLE:
        model_set(values, a, whole);
        break;
    case OP_ITE:
        if (work->nesting < NESTING && ventures(work))
            repair(work, left, !model_value(values, left));
        else
            force(work, a->operand[model_value(values, left) ? 1 : 2], bits, wanted);
        break;
    case OP_EXTRACT:
        force(work, left, bits << a->value, wanted << a->value);
        break;
    case OP_CONCAT:
        force(work, left, bits >> right->width, wanted >> right->width);
        force(work, right, bits & term_mask(right->width), wanted);
        break;
    case OP_ADD:
        force(work, left, term_mask(a->width), whole - model_value(values, right));
        break;
    case OP_AND:
    case OP_OR:
    case OP_SIGN_EXTEND:
        force(work, left, bits & term_mask(left->width), wanted);
        break;
    default:
        break;
    }
}

static void force_atom(search *work, term atom, bool holds)
{
    if (atom->op == OP_VARIABLE) {
        model_set(work->values, atom, holds);
        return;
    }
    const bool is_turned =
        atom->op == OP_EQUAL && work->dice && !term_is_constant(atom->operand[1]) && !ventures(work);
    term changed = atom->operand[is_turned];
    const uint64_t all = term_mask(changed->width),
                   other = model_value(work->values, atom->operand[!is_turned]);
    if (atom->op == OP_EQUAL)
        force(work, changed, all, holds ? other : other ^ 1);
    else
        force(work, changed, all, holds ? other - 1 : other);
}

/* Follows the diagram down, and steps in wherever it would end in the wrong value. */
static void repair(search *work, term formula, bool wanted)
{
    work->nesting++;
    while (formula->op == OP_DECISION) {
        bool holds = model_value(work->values, formula->operand[0]);
        term next = formula->operand[holds ? 1 : 2];
        if (term_is_constant(next) && next->value != wanted) {
            holds = !holds;
            force_atom(work, formula->operand[0], holds);
        }
        formula = formula->operand[holds ? 1 : 2];
    }
    work->nesting--;
}

void guess(model *values, const term *formulas, size_t count)
{
    search work = {.values = values};
    bool held = false;
    for (unsigned round = 0; round < ROUNDS && !held; round++) {
        work.dice += round == PLAIN_ROUNDS;
        held = true;
        for (size_t i = 0; i < count; i++) {
            if (!model_value(values, formulas[i])) {
                held = false;
                repair(&work, formulas[i], true);
            }
        }
    }
}
