/* Bit-vector terms as C. */
#include "check/explain/expression_of_term.h"
#include "check/explain/recovery.h"

enum { BUDGET = 1000 };

const expression *recover_number(recovery *work, uint64_t value)
{
    return expression_leaf(work->pool, EXPRESSION_NUMBER, value, NULL);
}

const expression *recover_binary(recovery *work, expression_kind kind, const expression *left,
                                 const expression *right)
{
    if ((kind == EXPRESSION_SHIFT_LEFT || kind == EXPRESSION_SHIFT_RIGHT) &&
        right->kind == EXPRESSION_NUMBER) {
        expression *count = expression_leaf(work->pool, EXPRESSION_NUMBER, right->value, NULL);
        count->decimal = true;
        return count->value ? expression_new(work->pool, kind, left, count, NULL) : left;
    }
    return expression_new(work->pool, kind, left, right, NULL);
}

const expression *recover_opaque(recovery *work, term any)
{
    return expression_leaf(work->pool, EXPRESSION_NAME, 0, arena_printf(work->pool, "term_%u", any->id));
}

static field field_of(term word)
{
    for (field each = 0; word->op == OP_VARIABLE && each < FIELD_COUNT; each++) {
        if (g_str_equal(word->name, field_name(each)))
            return each;
    }
    return FIELD_COUNT;
}

const expression *recover_mask(recovery *work, term word, uint64_t mask)
{
    const expression *names = NULL;
    for (unsigned bit = 64; bit-- > 0;) {
        if (!(mask & FLAG_MASK(bit)))
            continue;
        const expression *name = expression_flag_mask(work->pool, bit);
        if (!name || field_of(word) != FIELD_RFLAGS)
            return recover_number(work, mask);
        names = names ? recover_binary(work, EXPRESSION_BIT_OR, names, name) : name;
    }
    return names ? names : recover_number(work, 0);
}

static const expression *with(recovery *work, expression_kind kind, const expression *left, uint64_t right)
{
    return recover_binary(work, kind, left, recover_number(work, right));
}

static const expression *narrowed(recovery *work, const expression *value, unsigned width)
{
    return width == 64 ? value : with(work, EXPRESSION_BIT_AND, value, term_mask(width));
}

static const expression *sign_extended(recovery *work, const expression *value, unsigned from, unsigned to)
{
    const uint64_t sign = UINT64_C(1) << (from - 1);
    return narrowed(work, with(work, EXPRESSION_SUBTRACT, with(work, EXPRESSION_BIT_XOR, value, sign), sign),
                    to);
}

static const expression *of_extract(recovery *work, term word)
{
    const term whole = word->operand[0];
    const expression *shifted = with(work, EXPRESSION_SHIFT_RIGHT, recover_word(work, whole), word->value);
    const bool selector =
        (field_of(whole) == FIELD_CS || field_of(whole) == FIELD_SS) && word->value + word->width == 16;
    return selector || word->value + word->width == whole->width ? shifted
                                                                 : narrowed(work, shifted, word->width);
}

static const expression *of_operator(recovery *work, term word)
{
    static const expression_kind KINDS[OP_SMULH + 1] = {
        [OP_ADD] = EXPRESSION_ADD,        [OP_SUB] = EXPRESSION_SUBTRACT,    [OP_MUL] = EXPRESSION_MULTIPLY,
        [OP_AND] = EXPRESSION_BIT_AND,    [OP_OR] = EXPRESSION_BIT_OR,       [OP_XOR] = EXPRESSION_BIT_XOR,
        [OP_SHL] = EXPRESSION_SHIFT_LEFT, [OP_SHR] = EXPRESSION_SHIFT_RIGHT, [OP_UDIV] = EXPRESSION_DIVIDE,
        [OP_UREM] = EXPRESSION_REMAINDER,
    };
    const term a = word->operand[0], b = word->operand[1];
    const bool constant = term_is_constant(b);
    if (word->op == OP_SAR && constant)
        return sign_extended(work, with(work, EXPRESSION_SHIFT_RIGHT, recover_word(work, a), b->value),
                             word->width - (unsigned)b->value, word->width);
    if (KINDS[word->op] == EXPRESSION_NUMBER ||
        ((word->op == OP_UDIV || word->op == OP_UREM) && constant && !b->value))
        return recover_opaque(work, word);
    const expression *left = recover_word(work, a);
    if (word->op == OP_ADD && constant && b->value >> 32 == UINT32_MAX)
        return with(work, EXPRESSION_SUBTRACT, left, -b->value);
    const expression *right =
        word->op == OP_AND && constant ? recover_mask(work, a, b->value) : recover_word(work, b);
    const expression *result = recover_binary(work, KINDS[word->op], left, right);
    const bool may_grow = word->op <= OP_MUL || word->op == OP_SHL || word->op == OP_UDIV;
    return may_grow ? narrowed(work, result, word->width) : result;
}

const expression *recover_word(recovery *work, term word)
{
    const term *operand = word->operand;
    if (word->op == OP_CONSTANT)
        return recover_number(work, word->value);
    if (word->op == OP_VARIABLE)
        return expression_leaf(work->pool, field_of(word) == FIELD_COUNT ? EXPRESSION_NAME : EXPRESSION_FIELD,
                               field_of(word), arena_printf(work->pool, "%s", word->name));
    if (!work->budget)
        return recover_opaque(work, word);
    work->budget--;
    switch (word->op) {
    case OP_ITE: {
        const expression *condition = recover_truth(work, operand[0]), *then = recover_word(work, operand[1]);
        return expression_new(work->pool, EXPRESSION_CONDITIONAL, condition, then,
                              recover_word(work, operand[2]));
    }
    case OP_EXTRACT:
        return of_extract(work, word);
    case OP_SIGN_EXTEND:
        return sign_extended(work, recover_word(work, operand[0]), operand[0]->width, word->width);
    case OP_CONCAT: {
        const expression *low = recover_word(work, operand[1]);
        if (term_is_constant(operand[0]) && !operand[0]->value)
            return low;
        return recover_binary(
            work, EXPRESSION_BIT_OR,
            with(work, EXPRESSION_SHIFT_LEFT, recover_word(work, operand[0]), operand[1]->width), low);
    }
    default:
        return of_operator(work, word);
    }
}

const expression *expression_of_term(arena *pool, term value)
{
    recovery work = {pool, BUDGET};
    return value->width ? recover_word(&work, value) : recover_truth(&work, value);
}
