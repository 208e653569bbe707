/* Tree to term: the meaning of an expression. */
#include "spec/language/expression_tree.h"

static term as_truth(term value)
{
    return value->width ? term_not(term_is(value, 0)) : value;
}

static term as_number(term value)
{
    return value->width ? value : term_from_truth(value, 64);
}

static term look_up(const expression_scope *scope, const char *name, GError **error)
{
    if (scope->lookup)
        return scope->lookup(scope->context, name, error);
    fail(error, "'%s' has no value here", name);
    return NULL;
}

static term leaf_value(const expression *leaf, const expression_scope *scope, GError **error)
{
    term_store *store = scope->cpu->amd->store;
    switch (leaf->kind) {
    case EXPRESSION_NUMBER:
        return term_constant(store, 64, leaf->value);
    case EXPRESSION_VA_BITS:
        return term_ite(scope->cpu->la57, term_constant(store, 64, 57), term_constant(store, 64, 48));
    case EXPRESSION_FIELD:
        return scope->fields ? frame_field(scope->fields, (field)leaf->value)
                             : look_up(scope, leaf->name, error);
    case EXPRESSION_FLAG: {
        const term flags = scope->fields ? scope->fields->word[FIELD_RFLAGS]
                                         : look_up(scope, field_name(FIELD_RFLAGS), error);
        return flags ? term_bit(flags, (unsigned)leaf->value) : NULL;
    }
    default:
        return look_up(scope, leaf->name, error);
    }
}

static term unary_value(const expression *tree, term operand, const expression_scope *scope, GError **error)
{
    if (tree->kind == EXPRESSION_NOT)
        return term_not(as_truth(operand));
    const term number = as_number(operand);
    switch (tree->kind) {
    case EXPRESSION_CANONICAL:
        return tree->value ? machine_canonical_at(number, (unsigned)tree->value)
                           : machine_canonical(scope->cpu, number);
    case EXPRESSION_COMPLEMENT:
        return term_complement(number);
    case EXPRESSION_NEGATE:
        return term_binary(OP_SUB, term_like(number, 0), number);
    default:
        if (scope->load)
            return scope->load(scope->context, number);
        fail(error, "memory cannot be read here");
        return NULL;
    }
}

static term arithmetic_value(expression_kind kind, term left, term right)
{
    static const term_op OPERATIONS[] = {
        [EXPRESSION_MULTIPLY] = OP_MUL,    [EXPRESSION_DIVIDE] = OP_UDIV,  [EXPRESSION_REMAINDER] = OP_UREM,
        [EXPRESSION_ADD] = OP_ADD,         [EXPRESSION_SUBTRACT] = OP_SUB, [EXPRESSION_SHIFT_LEFT] = OP_SHL,
        [EXPRESSION_SHIFT_RIGHT] = OP_SHR, [EXPRESSION_BIT_AND] = OP_AND,  [EXPRESSION_BIT_XOR] = OP_XOR,
        [EXPRESSION_BIT_OR] = OP_OR,
    };
    switch (kind) {
    case EXPRESSION_LESS:
        return term_below(left, right);
    case EXPRESSION_LESS_EQUAL:
        return term_not(term_below(right, left));
    case EXPRESSION_GREATER:
        return term_below(right, left);
    case EXPRESSION_GREATER_EQUAL:
        return term_not(term_below(left, right));
    case EXPRESSION_EQUAL:
        return term_equal(left, right);
    case EXPRESSION_NOT_EQUAL:
        return term_not(term_equal(left, right));
    default:
        return term_binary(OPERATIONS[kind], left, right);
    }
}

/* A truth value or a 64-bit number, whichever the operator yields. */
static term evaluate(const expression *tree, const expression_scope *scope, GError **error)
{
    term operand[3];
    size_t count = 0;
    for (; count < G_N_ELEMENTS(operand) && tree->operand[count]; count++) {
        operand[count] = evaluate(tree->operand[count], scope, error);
        if (!operand[count])
            return NULL;
    }
    if (count == 0)
        return leaf_value(tree, scope, error);
    if (count == 1)
        return unary_value(tree, operand[0], scope, error);
    if (count == 3 && !operand[1]->width && !operand[2]->width)
        return term_ite(as_truth(operand[0]), operand[1], operand[2]);
    if (count == 3)
        return term_ite(as_truth(operand[0]), as_number(operand[1]), as_number(operand[2]));
    if (tree->kind == EXPRESSION_AND)
        return term_and(as_truth(operand[0]), as_truth(operand[1]));
    if (tree->kind == EXPRESSION_OR)
        return term_or(as_truth(operand[0]), as_truth(operand[1]));
    return arithmetic_value(tree->kind, as_number(operand[0]), as_number(operand[1]));
}

term expression_value(const expression *tree, const expression_scope *scope, GError **error)
{
    const term value = evaluate(tree, scope, error);
    return value ? as_number(value) : NULL;
}

term expression_holds(const expression *tree, const expression_scope *scope, GError **error)
{
    const term value = evaluate(tree, scope, error);
    return value ? as_truth(value) : NULL;
}
