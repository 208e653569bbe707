/* What each operator does to numbers, and to partly known bits. */
#include "smt/term/store.h"

static int64_t as_signed(uint64_t value, unsigned width)
{
    const unsigned spare = (64 - width) % 64;
    return (int64_t)(value << spare) >> spare;
}

static uint64_t arithmetic(term_op op, unsigned width, uint64_t a, uint64_t b)
{
    const __int128 signed_a = as_signed(a, width), signed_b = as_signed(b, width);
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUB:
        return a - b;
    case OP_MUL:
        return a * b;
    case OP_AND:
        return a & b;
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_SHL:
        return b < width ? a << b : 0;
    case OP_SHR:
        return b < width ? a >> b : 0;
    case OP_SAR:
        return (uint64_t)(signed_a >> MIN(b, 63));
    case OP_UDIV:
        return b ? a / b : UINT64_MAX;
    case OP_UREM:
        return b ? a % b : a;
    case OP_SDIV:
        if (!signed_b)
            return signed_a < 0 ? 1 : UINT64_MAX;
        return (uint64_t)(signed_a / signed_b);
    case OP_SREM:
        return signed_b ? (uint64_t)(signed_a % signed_b) : a;
    case OP_UMULH:
        return (uint64_t)((unsigned __int128)a * b >> width);
    case OP_SMULH:
        return (uint64_t)(signed_a * signed_b >> width);
    default:
        g_assert_not_reached();
    }
}

uint64_t operator_value(term shape, uint64_t a, uint64_t b, uint64_t c)
{
    const unsigned inner = shape->operand[0]->width;
    const uint64_t mask = term_mask(shape->width);
    switch (shape->op) {
    case OP_DECISION:
    case OP_ITE:
        return a ? b : c;
    case OP_EQUAL:
        return a == b;
    case OP_BELOW:
        return a < b;
    case OP_LESS:
        return as_signed(a, inner) < as_signed(b, inner);
    case OP_EXTRACT:
        return (a >> shape->value) & mask;
    case OP_CONCAT:
        g_assert(shape->operand[1]);
        return a << shape->operand[1]->width | b;
    case OP_SIGN_EXTEND:
        return (uint64_t)as_signed(a, inner) & mask;
    default:
        return arithmetic(shape->op, shape->width, a, b) & mask;
    }
}

/* The smallest and the largest sum bound every carry. A difference is a + ~b + 1. */
static void known_sum(struct term *sum, term a, uint64_t b_zeros, uint64_t b_ones, uint64_t carry)
{
    const uint64_t least = a->ones + b_ones + carry, most = ~a->zeros + ~b_zeros + carry;
    const uint64_t carry_known = ~(most ^ a->zeros ^ b_zeros) | (least ^ a->ones ^ b_ones);
    const uint64_t known = (a->zeros | a->ones) & (b_zeros | b_ones) & carry_known;
    sum->ones = least & known;
    sum->zeros = ~least & known;
}

/* For an operator that only moves bits: its results on the least and the greatest operands agree where known.
 */
static void known_moved(struct term *shape, term a, term b)
{
    shape->ones = operator_value(shape, a->ones, b ? b->ones : 0, 0);
    shape->zeros =
        ~operator_value(shape, ~a->zeros & term_mask(a->width), b ? ~b->zeros & term_mask(b->width) : 0, 0);
}

static void known_product(struct term *product, term a, term b)
{
    const uint64_t mask = term_mask(product->width);
    const unsigned __int128 most = (unsigned __int128)(~a->zeros & mask) * (~b->zeros & mask);
    product->zeros = term_mask(
        (unsigned)(__builtin_ctzll(~a->zeros | 1ULL << 63) + __builtin_ctzll(~b->zeros | 1ULL << 63)));
    if (most <= mask)
        product->zeros |= ~term_mask(g_bit_storage((gulong)most));
}

void operator_known_bits(struct term *shape)
{
    term a = shape->operand[0], b = shape->operand[1], c = shape->operand[2];
    switch (shape->op) {
    case OP_ITE:
        shape->zeros = b->zeros & c->zeros;
        shape->ones = b->ones & c->ones;
        break;
    case OP_EXTRACT:
    case OP_CONCAT:
    case OP_SIGN_EXTEND:
    case OP_AND:
    case OP_OR:
        known_moved(shape, a, b);
        break;
    case OP_SHL:
    case OP_SHR:
    case OP_SAR:
        if (term_is_constant(b))
            known_moved(shape, a, b);
        break;
    case OP_XOR:
        shape->zeros = (a->zeros & b->zeros) | (a->ones & b->ones);
        shape->ones = (a->zeros & b->ones) | (a->ones & b->zeros);
        break;
    case OP_ADD:
        known_sum(shape, a, b->zeros, b->ones, 0);
        break;
    case OP_SUB:
        known_sum(shape, a, b->ones, b->zeros, 1);
        break;
    case OP_MUL:
        known_product(shape, a, b);
        break;
    default:
        break;
    }
    shape->zeros &= term_mask(shape->width);
    shape->ones &= term_mask(shape->width);
}
