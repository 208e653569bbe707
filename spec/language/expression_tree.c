#include "spec/language/expression_tree.h"

#include "base/spelling.h"

enum { PRECEDENCE_UNARY = 12, PRECEDENCE_PRIMARY };

static const struct {
    const char *symbol;
    unsigned precedence;
    bool truth;
} KINDS[] = {
    [EXPRESSION_NUMBER] = {NULL, PRECEDENCE_PRIMARY, false},
    [EXPRESSION_FIELD] = {NULL, PRECEDENCE_PRIMARY, false},
    [EXPRESSION_FLAG] = {NULL, PRECEDENCE_PRIMARY, true},
    [EXPRESSION_VA_BITS] = {NULL, PRECEDENCE_PRIMARY, false},
    [EXPRESSION_NAME] = {NULL, PRECEDENCE_PRIMARY, false},
    [EXPRESSION_CANONICAL] = {NULL, PRECEDENCE_PRIMARY, true},
    [EXPRESSION_LOAD] = {"*", PRECEDENCE_UNARY, false},
    [EXPRESSION_NOT] = {"!", PRECEDENCE_UNARY, true},
    [EXPRESSION_COMPLEMENT] = {"~", PRECEDENCE_UNARY, false},
    [EXPRESSION_NEGATE] = {"-", PRECEDENCE_UNARY, false},
    [EXPRESSION_MULTIPLY] = {"*", 11, false},
    [EXPRESSION_DIVIDE] = {"/", 11, false},
    [EXPRESSION_REMAINDER] = {"%", 11, false},
    [EXPRESSION_ADD] = {"+", 10, false},
    [EXPRESSION_SUBTRACT] = {"-", 10, false},
    [EXPRESSION_SHIFT_LEFT] = {"<<", 9, false},
    [EXPRESSION_SHIFT_RIGHT] = {">>", 9, false},
    [EXPRESSION_LESS] = {"<", 8, true},
    [EXPRESSION_LESS_EQUAL] = {"<=", 8, true},
    [EXPRESSION_GREATER] = {">", 8, true},
    [EXPRESSION_GREATER_EQUAL] = {">=", 8, true},
    [EXPRESSION_EQUAL] = {"==", 7, true},
    [EXPRESSION_NOT_EQUAL] = {"!=", 7, true},
    [EXPRESSION_BIT_AND] = {"&", 6, false},
    [EXPRESSION_BIT_XOR] = {"^", 5, false},
    [EXPRESSION_BIT_OR] = {"|", 4, false},
    [EXPRESSION_AND] = {"&&", 3, true},
    [EXPRESSION_OR] = {"||", 2, true},
    [EXPRESSION_CONDITIONAL] = {NULL, 1, false},
};

const char *expression_symbol(expression_kind kind)
{
    return KINDS[kind].symbol;
}

unsigned expression_precedence(expression_kind kind)
{
    return KINDS[kind].precedence;
}

bool expression_is_truth(const expression *tree)
{
    return KINDS[tree->kind].truth;
}

expression *expression_leaf(arena *pool, expression_kind kind, uint64_t value, const char *name)
{
    expression *leaf = ARENA_NEW(pool, expression, 1);
    *leaf = (expression){.kind = kind, .value = value, .name = name, .depth = 1};
    return leaf;
}

expression *expression_new(arena *pool, expression_kind kind, const expression *first,
                           const expression *second, const expression *third)
{
    expression *tree = ARENA_NEW(pool, expression, 1);
    *tree = (expression){.kind = kind, .operand = {first, second, third}};
    for (size_t i = 0; i < G_N_ELEMENTS(tree->operand) && tree->operand[i]; i++)
        tree->depth = MAX(tree->depth, tree->operand[i]->depth + 1);
    return tree;
}

const expression *expression_flag_mask(arena *pool, unsigned bit)
{
    if (!flag_name(bit))
        return NULL;
    return expression_leaf(pool, EXPRESSION_NUMBER, FLAG_MASK(bit),
                           arena_printf(pool, "X86_EFLAGS_%s", flag_name(bit)));
}

typedef LIST(const expression *) leaf_list;

/* Every named leaf but the fields. */
static leaf_list vocabulary(arena *pool)
{
    leaf_list leaves = {0};
    for (unsigned bit = 0; bit <= FLAG_ID; bit++) {
        if (flag_name(bit)) {
            list_add(pool, &leaves, expression_leaf(pool, EXPRESSION_FLAG, bit, flag_name(bit)));
            list_add(pool, &leaves, expression_flag_mask(pool, bit));
        }
    }
    list_add(pool, &leaves, expression_leaf(pool, EXPRESSION_NUMBER, FLAGS_IOPL, "X86_EFLAGS_IOPL"));
    list_add(pool, &leaves, expression_leaf(pool, EXPRESSION_NUMBER, FLAGS_FIXED, "X86_EFLAGS_FIXED"));
    list_add(pool, &leaves, expression_leaf(pool, EXPRESSION_VA_BITS, 0, "VA_BITS"));
    return leaves;
}

const expression *expression_of_name(arena *pool, const char *name)
{
    field which;
    if (field_parse(name, &which))
        return expression_leaf(pool, EXPRESSION_FIELD, which, name);
    g_autoptr(arena) scratch = arena_new();
    const leaf_list leaves = vocabulary(scratch);
    for (unsigned i = 0; i < leaves.count; i++) {
        const expression *leaf = leaves.at[i];
        if (g_ascii_strcasecmp(name, leaf->name) == 0)
            return expression_leaf(pool, leaf->kind, leaf->value, arena_printf(pool, "%s", leaf->name));
    }
    return NULL;
}

const char *expression_nearest_name(arena *pool, const char *name)
{
    const leaf_list leaves = vocabulary(pool);
    const char **known = ARENA_NEW(pool, const char *, FIELD_COUNT + leaves.count + 2);
    size_t count = 0;
    for (field each = 0; each < FIELD_COUNT; each++)
        known[count++] = field_name(each);
    for (unsigned i = 0; i < leaves.count; i++)
        known[count++] = leaves.at[i]->name;
    known[count] = "canonical";
    const char *arrow = strstr(name, "->");
    return spelling_nearest(arrow ? arrow + 2 : name, known);
}
