/* Cutting and joining bit-vectors. A value that is stored in pieces and loaded whole folds back to itself. */
#include "smt/term/store.h"

static term extract_concat(term a, unsigned low, unsigned width)
{
    term upper = a->operand[0], lower = a->operand[1];
    if (low + width <= lower->width)
        return term_extract(lower, low, width);
    if (low >= lower->width)
        return term_extract(upper, low - lower->width, width);
    const unsigned below = lower->width - low;
    return term_concat(term_extract(upper, 0, width - below), term_extract(lower, low, below));
}

/* An operand that leaves these bits alone drops out. NULL if the operation is better kept whole. */
static term extract_logic(term a, unsigned low, unsigned width)
{
    const uint64_t wanted = term_mask(width) << low;
    for (unsigned side = 0; side < 2; side++) {
        term other = a->operand[1 - side];
        if (((a->op == OP_AND ? other->ones : other->zeros) & wanted) == wanted)
            return term_extract(a->operand[side], low, width);
    }
    if (term_is_constant(a->operand[1]))
        return term_with(a->op, term_extract(a->operand[0], low, width), a->operand[1]->value >> low);
    return NULL;
}

static term extract_shift(term a, unsigned low, unsigned width)
{
    if (!term_is_constant(a->operand[1]))
        return NULL;
    const unsigned count = (unsigned)a->operand[1]->value;
    if (a->op == OP_SHL)
        return low >= count ? term_extract(a->operand[0], low - count, width) : NULL;
    return low + count + width <= a->width ? term_extract(a->operand[0], low + count, width) : NULL;
}

/* As after `if (flags & TF) flags = 0`. The other arm's bit may then meet the condition's own test of it. */
static bool is_known_in_arm(term choice, unsigned bit)
{
    term then = choice->operand[1], otherwise = choice->operand[2];
    return (then->zeros | then->ones | otherwise->zeros | otherwise->ones) >> bit & 1;
}

static term extract_inside(term a, unsigned low, unsigned width)
{
    term inner = a->operand[0];
    switch (a->op) {
    case OP_EXTRACT:
        return term_extract(inner, low + (unsigned)a->value, width);
    case OP_CONCAT:
        return extract_concat(a, low, width);
    case OP_SIGN_EXTEND:
        return low + width <= inner->width ? term_extract(inner, low, width) : NULL;
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return extract_logic(a, low, width);
    case OP_SHL:
    case OP_SHR:
    case OP_SAR:
        return extract_shift(a, low, width);
    case OP_ITE:
        if (!term_is_choice(a) && !(width == 1 && is_known_in_arm(a, low)))
            return NULL;
        return term_ite(inner, term_extract(a->operand[1], low, width),
                        term_extract(a->operand[2], low, width));
    default:
        return NULL;
    }
}

term term_extract(term a, unsigned low, unsigned width)
{
    g_assert(width > 0 && low + width <= a->width);
    if (width == a->width)
        return a;
    if ((~(a->zeros | a->ones) >> low & term_mask(width)) == 0)
        return term_constant(a->store, width, a->ones >> low);
    term folded = extract_inside(a, low, width);
    return folded ? folded : store_term(OP_EXTRACT, width, a, NULL, NULL, low);
}

/* The one term that two neighbouring pieces make, or NULL. */
static term rejoin(term high, term low)
{
    const unsigned width = high->width + low->width;
    if (term_is_constant(high) && term_is_constant(low))
        return term_constant(high->store, width, high->value << low->width | low->value);
    if (high->op != OP_EXTRACT || high->value < low->width)
        return NULL;
    const unsigned start = (unsigned)high->value - low->width;
    term whole = high->operand[0];
    return term_extract(whole, start, low->width) == low ? term_extract(whole, start, width) : NULL;
}

term term_concat(term high, term low)
{
    g_assert(high->width > 0 && low->width > 0 && high->width + low->width <= 64);
    term joined = rejoin(high, low);
    if (joined)
        return joined;
    if (low->op == OP_CONCAT && (joined = rejoin(high, low->operand[0])))
        return term_concat(joined, low->operand[1]);
    if (term_is_constant(high) && term_is_choice(low))
        return term_ite(low->operand[0], term_concat(high, low->operand[1]),
                        term_concat(high, low->operand[2]));
    return store_term(OP_CONCAT, high->width + low->width, high, low, NULL, 0);
}

term term_resize(term a, unsigned width)
{
    if (width <= a->width)
        return term_extract(a, 0, width);
    return term_concat(term_constant(a->store, width - a->width, 0), a);
}

term term_sign_extend(term a, unsigned width)
{
    g_assert(width >= a->width && a->width > 0);
    if (width == a->width || a->zeros >> (a->width - 1))
        return term_resize(a, width);
    if (term_is_choice(a))
        return term_ite(a->operand[0], term_sign_extend(a->operand[1], width),
                        term_sign_extend(a->operand[2], width));
    return store_term(OP_SIGN_EXTEND, width, a, NULL, NULL, 0);
}

term term_from_truth(term a, unsigned width)
{
    return term_ite(a, term_constant(a->store, width, 1), term_constant(a->store, width, 0));
}
