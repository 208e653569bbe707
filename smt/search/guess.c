#include "smt/search/guess.h"

enum { ROUNDS = 6 };

/* Tries to give these bits of `a` their values in `wanted`, by changing one variable under it. */
static void force(model *values, term a, uint64_t bits, uint64_t wanted)
{
    term left = a->operand[0], right = a->operand[1];
    const uint64_t whole = (model_value(values, a) & ~bits) | (wanted & bits);
    if (whole == model_value(values, a))
        return;
    switch (a->op) {
    case OP_VARIABLE:
        model_set(values, a, whole);
        break;
    case OP_ITE:
        force(values, a->operand[model_value(values, left) ? 1 : 2], bits, wanted);
        break;
    case OP_EXTRACT:
        force(values, left, bits << a->value, wanted << a->value);
        break;
    case OP_CONCAT:
        force(values, left, bits >> right->width, wanted >> right->width);
        force(values, right, bits & term_mask(right->width), wanted);
        break;
    case OP_ADD:
        force(values, left, term_mask(a->width), whole - model_value(values, right));
        break;
    case OP_AND:
    case OP_OR:
    case OP_SIGN_EXTEND:
        force(values, left, bits & term_mask(left->width), wanted);
        break;
    default:
        break;
    }
}

static void force_atom(model *values, term atom, bool holds)
{
    if (atom->op == OP_VARIABLE) {
        model_set(values, atom, holds);
        return;
    }
    term left = atom->operand[0], right = atom->operand[1];
    const uint64_t all = term_mask(left->width), other = model_value(values, right);
    if (atom->op == OP_EQUAL)
        force(values, left, all, holds ? other : other ^ 1);
    else
        force(values, left, all, holds ? other - 1 : other);
}

/* Follows the diagram down, and steps in wherever it would end in "false". */
static void repair(model *values, term formula)
{
    while (formula->op == OP_DECISION) {
        bool holds = model_value(values, formula->operand[0]);
        if (term_is_false(formula->operand[holds ? 1 : 2])) {
            holds = !holds;
            force_atom(values, formula->operand[0], holds);
        }
        formula = formula->operand[holds ? 1 : 2];
    }
}

void guess(model *values, const term *formulas, size_t count)
{
    bool held = false;
    for (unsigned round = 0; round < ROUNDS && !held; round++) {
        held = true;
        for (size_t i = 0; i < count; i++) {
            if (!model_value(values, formulas[i])) {
                held = false;
                repair(values, formulas[i]);
            }
        }
    }
}
