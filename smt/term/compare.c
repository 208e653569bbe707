/* Comparisons, brought to one form so that the same test is the same atom however the code spells it. */
#include "smt/term/rewrite.h"
#include "smt/term/store.h"

/* A test of up to this many bits becomes one atom a bit, which lets the diagrams relate different masks. */
enum { BITS_APART = 12 };

static term atom(term_op op, term a, term b)
{
    return term_of_atom(store_term(op, 0, a, b, NULL, 0));
}

static uint64_t greatest(term a)
{
    return ~a->zeros & term_mask(a->width);
}

static term bit_is_set(term a)
{
    term left = a->operand[0], right = a->operand[1];
    switch (a->op) {
    case OP_AND:
        return term_and(term_is(left, 1), term_is(right, 1));
    case OP_OR:
        return term_or(term_is(left, 1), term_is(right, 1));
    case OP_XOR:
        return term_not(term_equal(term_is(left, 1), term_is(right, 1)));
    default:
        return atom(OP_EQUAL, a, term_like(a, 1));
    }
}

static term bits_are(term a, uint64_t which, uint64_t value)
{
    term all = term_truth(a->store, true);
    for (; which; which &= which - 1) {
        const unsigned index = (unsigned)__builtin_ctzll(which);
        all = term_and(all, term_is(term_extract(a, index, 1), (value >> index) & 1));
    }
    return all;
}

/* A word with few open bits is compared bit by bit, so that tests of flags share their atoms. */
static term word_is(term a, uint64_t value)
{
    const uint64_t open = greatest(a) & ~a->ones;
    if (a->op != OP_EXTRACT || a->width < 8) {
        const bool masked = a->op == OP_AND || a->op == OP_EXTRACT;
        if (__builtin_popcountll(open) <= (masked ? BITS_APART : 1))
            return bits_are(a, open, value);
    }
    return atom(OP_EQUAL, a, term_like(a, value));
}

term term_is(term a, uint64_t value)
{
    value &= term_mask(a->width);
    if ((value & a->zeros) || (~value & a->ones))
        return term_truth(a->store, false);
    if (term_is_constant(a))
        return term_truth(a->store, true);

    term left = a->operand[0], right = a->operand[1];
    if (term_is_choice(a))
        return term_ite(left, term_is(right, value), term_is(a->operand[2], value));
    if (a->width == 1)
        return value ? bit_is_set(a) : term_not(bit_is_set(a));
    if (a->op == OP_CONCAT && (term_is_constant(left) || term_is_constant(right)))
        return term_and(term_is(left, value >> right->width), term_is(right, value));
    if (a->op == OP_ADD && term_is_constant(right))
        return term_is(left, value - right->value);
    if (a->op == OP_SUB && term_is_constant(left))
        return term_is(right, left->value - value);
    if (a->op == OP_XOR && term_is_constant(right))
        return term_is(left, value ^ right->value);
    if ((a->op == OP_SUB || a->op == OP_XOR) && value == 0)
        return term_equal(left, right);
    if (a->op == OP_OR && value == 0)
        return term_and(term_is(left, 0), term_is(right, 0));
    return word_is(a, value);
}

term term_bit(term a, unsigned index)
{
    return term_is(term_extract(a, index, 1), 1);
}

static bool same_high_part(term a, term b)
{
    return a->op == OP_CONCAT && b->op == OP_CONCAT && a->operand[0] == b->operand[0];
}

term term_equal(term a, term b)
{
    g_assert(a->width == b->width);
    if (a == b)
        return term_truth(a->store, true);
    if (a->width == 0)
        return term_ite(a, b, term_not(b));
    if (term_is_constant(a))
        return term_is(b, a->value);
    if (term_is_constant(b))
        return term_is(a, b->value);
    if ((a->ones & b->zeros) || (a->zeros & b->ones) || term_base(a) == term_base(b))
        return term_truth(a->store, false);
    if (a->width == 1)
        return term_equal(term_is(a, 1), term_is(b, 1));
    if (same_high_part(a, b))
        return term_equal(a->operand[1], b->operand[1]);
    return a->id < b->id ? atom(OP_EQUAL, a, b) : atom(OP_EQUAL, b, a);
}

static term ordered(term (*compare)(term, term), term_op op, term a, term b)
{
    if (term_is_choice(a) && term_is_constant(b))
        return term_ite(a->operand[0], compare(a->operand[1], b), compare(a->operand[2], b));
    return atom(op, a, b);
}

term term_below(term a, term b)
{
    g_assert(a->width == b->width && a->width > 0);
    if (a == b || a->ones >= greatest(b))
        return term_truth(a->store, false);
    if (greatest(a) < b->ones)
        return term_truth(a->store, true);
    if (term_is_constant(a))
        return term_not(term_below(b, term_like(a, a->value + 1)));
    if (term_is_constant(b) && b->value == 1)
        return term_is(a, 0);
    if (same_high_part(a, b))
        return term_below(a->operand[1], b->operand[1]);
    return ordered(term_below, OP_BELOW, a, b);
}

term term_less(term a, term b)
{
    g_assert(a->width == b->width && a->width > 0);
    const uint64_t sign = UINT64_C(1) << (a->width - 1);
    if (a == b)
        return term_truth(a->store, false);
    if ((a->zeros | a->ones) & (b->zeros | b->ones) & sign)
        return (a->ones ^ b->ones) & sign ? term_truth(a->store, a->ones & sign) : term_below(a, b);
    if (term_is_constant(b) && b->value == 0)
        return term_bit(a, a->width - 1);
    return ordered(term_less, OP_LESS, a, b);
}
