/* Binary operators. A constant addend is kept outermost, so that an address reads as a base plus an offset.
 * Each fold_ function returns NULL where it has nothing to offer. */
#include "smt/term/store.h"

static bool has_constant(term a, term_op op)
{
    return a->op == op && term_is_constant(a->operand[1]);
}

static bool is_value(term a, uint64_t value)
{
    return term_is_constant(a) && a->value == (value & term_mask(a->width));
}

/* What is left of `whole` when its operand `part` is taken away. */
static term other_operand(term whole, term_op op, term part)
{
    if (whole->op != op)
        return NULL;
    if (whole->operand[0] == part)
        return whole->operand[1];
    return whole->operand[1] == part ? whole->operand[0] : NULL;
}

static term fold_add(term a, term b)
{
    if (is_value(b, 0))
        return a;
    if (has_constant(a, OP_ADD) && term_is_constant(b))
        return term_with(OP_ADD, a->operand[0], a->operand[1]->value + b->value);
    if (has_constant(a, OP_ADD))
        return term_binary(OP_ADD, term_binary(OP_ADD, a->operand[0], b), a->operand[1]);
    if (has_constant(b, OP_ADD))
        return term_binary(OP_ADD, term_binary(OP_ADD, a, b->operand[0]), b->operand[1]);
    if (a->op == OP_SUB && a->operand[1] == b)
        return a->operand[0];
    return b->op == OP_SUB && b->operand[1] == a ? b->operand[0] : NULL;
}

static term fold_sub(term a, term b)
{
    if (a == b)
        return term_like(a, 0);
    if (term_is_constant(b))
        return term_with(OP_ADD, a, -b->value);
    if (has_constant(a, OP_ADD))
        return term_binary(OP_ADD, term_binary(OP_SUB, a->operand[0], b), a->operand[1]);
    if (has_constant(b, OP_ADD))
        return term_binary(OP_SUB, term_binary(OP_SUB, a, b->operand[0]), b->operand[1]);
    if (a->op == OP_SUB && a->operand[0] == b)
        return term_binary(OP_SUB, term_like(a, 0), a->operand[1]);
    if (b->op == OP_SUB && b->operand[0] == a)
        return b->operand[1];
    if (has_constant(a, OP_AND) &&
        (a->operand[0] == b || (has_constant(a->operand[0], OP_ADD) && a->operand[0]->operand[0] == b))) {
        /* Rounding down takes away the bits that the mask clears. */
        term cleared = term_with(OP_AND, a->operand[0], ~a->operand[1]->value);
        return term_binary(OP_SUB, term_binary(OP_SUB, a->operand[0], b), cleared);
    }
    return other_operand(a, OP_ADD, b);
}

/* True if every bit that may be set in `a` is known to be set in `b`. */
static bool within(term a, term b)
{
    return (a->zeros | b->ones) == term_mask(a->width);
}

/* True if `a` is an aligned base plus an offset, and these bits are the offset's alone. */
static bool only_in_offset(term a, uint64_t bits)
{
    return has_constant(a, OP_ADD) &&
           (term_mask(g_bit_storage(bits & term_mask(a->width))) & ~a->operand[0]->zeros) == 0;
}

static term fold_and(term a, term b)
{
    if (a == b || within(a, b))
        return a;
    if (within(b, a))
        return b;
    if (has_constant(b, OP_XOR) && b->operand[0] == a && is_value(b->operand[1], UINT64_MAX))
        return term_like(a, 0);
    if (!term_is_constant(b))
        return NULL;
    if (has_constant(a, OP_AND))
        return term_with(OP_AND, a->operand[0], a->operand[1]->value & b->value);
    if (only_in_offset(a, ~b->value))
        return term_with(OP_ADD, a->operand[0], a->operand[1]->value & b->value);
    for (unsigned side = 0; side < 2 && a->op == OP_OR; side++) {
        if ((~a->operand[side]->zeros & b->value) == 0)
            return term_binary(OP_AND, a->operand[1 - side], b);
    }
    return NULL;
}

/* The word that was cut in two, as for WRMSR, if these are its low and its high bits. */
static term rejoined(term low, term high)
{
    if (low->op != OP_CONCAT || !is_value(low->operand[0], 0) || !has_constant(high, OP_SHL) ||
        !has_constant(high->operand[0], OP_SHR))
        return NULL;
    term cut = low->operand[1], whole = high->operand[0]->operand[0];
    return is_value(high->operand[1], cut->width) && high->operand[0]->operand[1] == high->operand[1] &&
                   cut->op == OP_EXTRACT && cut->operand[0] == whole && cut->value == 0
               ? whole
               : NULL;
}

static term fold_or(term a, term b)
{
    if (a == b || within(b, a))
        return a;
    if (within(a, b))
        return b;
    if (has_constant(a, OP_OR) && term_is_constant(b))
        return term_with(OP_OR, a->operand[0], a->operand[1]->value | b->value);
    if (term_is_constant(b) && only_in_offset(a, b->value))
        return term_with(OP_ADD, a->operand[0], a->operand[1]->value | b->value);
    return rejoined(a, b) ? rejoined(a, b) : rejoined(b, a);
}

static term fold_xor(term a, term b)
{
    if (a == b)
        return term_like(a, 0);
    if (is_value(b, 0))
        return a;
    if (has_constant(a, OP_XOR) && term_is_constant(b))
        return term_with(OP_XOR, a->operand[0], a->operand[1]->value ^ b->value);
    term rest = other_operand(a, OP_XOR, b);
    return rest ? rest : other_operand(b, OP_XOR, a);
}

static term fold_shift(term_op op, term a, term b)
{
    if (is_value(b, 0) || is_value(a, 0))
        return a;
    if (!term_is_constant(b) || b->value < a->width)
        return NULL;
    return op == OP_SAR ? term_with(OP_SAR, a, a->width - 1) : term_like(a, 0);
}

static term fold_mul(term a, term b)
{
    if (term_is_constant(b) && __builtin_popcountll(b->value) == 1)
        return term_with(OP_SHL, a, (uint64_t)__builtin_ctzll(b->value));
    return is_value(b, 0) ? b : NULL;
}

static term fold(term_op op, term a, term b)
{
    switch (op) {
    case OP_ADD:
        return fold_add(a, b);
    case OP_SUB:
        return fold_sub(a, b);
    case OP_MUL:
        return fold_mul(a, b);
    case OP_AND:
        return fold_and(a, b);
    case OP_OR:
        return fold_or(a, b);
    case OP_XOR:
        return fold_xor(a, b);
    case OP_SHL:
    case OP_SHR:
    case OP_SAR:
        return fold_shift(op, a, b);
    default:
        return NULL;
    }
}

static bool commutes(term_op op)
{
    return op == OP_ADD || op == OP_MUL || op == OP_AND || op == OP_OR || op == OP_XOR;
}

term term_binary(term_op op, term a, term b)
{
    g_assert(op >= OP_ADD && a->width == b->width && a->width > 0);
    if (term_is_constant(a) && term_is_constant(b)) {
        const struct term shape = {.op = op, .width = a->width, .operand = {a, b}};
        return term_like(a, operator_value(&shape, a->value, b->value, 0));
    }
    if (commutes(op) && !term_is_constant(b) && (term_is_constant(a) || a->id > b->id))
        return term_binary(op, b, a);
    term folded = fold(op, a, b);
    if (folded)
        return folded;
    if (term_is_constant(b) && term_is_choice(a))
        return term_ite(a->operand[0], term_binary(op, a->operand[1], b), term_binary(op, a->operand[2], b));
    return store_term(op, a->width, a, b, NULL, 0);
}

term term_with(term_op op, term a, uint64_t b)
{
    return term_binary(op, a, term_like(a, b));
}

term term_complement(term a)
{
    return term_with(OP_XOR, a, UINT64_MAX);
}
