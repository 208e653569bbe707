#include "check/explain/expression_print.h"

#include "spec/language/expression_tree.h"

#include <inttypes.h>

static void print(GString *text, const expression *tree);

static bool is_easily_misread(expression_kind outer, expression_kind inner)
{
    switch (outer) {
    case EXPRESSION_SHIFT_LEFT:
    case EXPRESSION_SHIFT_RIGHT:
    case EXPRESSION_BIT_AND:
    case EXPRESSION_BIT_XOR:
    case EXPRESSION_BIT_OR:
        return inner != outer && inner >= EXPRESSION_MULTIPLY;
    case EXPRESSION_OR:
        return inner == EXPRESSION_AND;
    case EXPRESSION_NEGATE:
        return inner == EXPRESSION_NEGATE;
    default:
        return outer >= EXPRESSION_LESS && outer <= EXPRESSION_NOT_EQUAL && inner >= EXPRESSION_SHIFT_LEFT;
    }
}

static void print_operand(GString *text, const expression *tree, size_t index, bool associates)
{
    const expression *operand = tree->operand[index];
    const unsigned needed = expression_precedence(tree->kind) + !associates;
    const bool enclose =
        expression_precedence(operand->kind) < needed || is_easily_misread(tree->kind, operand->kind);
    g_string_append(text, enclose ? "(" : "");
    print(text, operand);
    g_string_append(text, enclose ? ")" : "");
}

static void print_leaf(GString *text, const expression *leaf)
{
    if (leaf->kind == EXPRESSION_FIELD)
        g_string_append(text, field_name((field)leaf->value));
    else if (leaf->name)
        g_string_append(text, leaf->name);
    else if (leaf->decimal || leaf->value < 10)
        g_string_append_printf(text, "%" PRIu64, leaf->value);
    else
        g_string_append_printf(text, "0x%" PRIx64, leaf->value);
}

static void print(GString *text, const expression *tree)
{
    if (!tree->operand[0]) {
        print_leaf(text, tree);
    } else if (tree->kind == EXPRESSION_CANONICAL) {
        g_string_append(text, "canonical(");
        print(text, tree->operand[0]);
        if (tree->value)
            g_string_append_printf(text, ", %" PRIu64, tree->value);
        g_string_append_c(text, ')');
    } else if (tree->kind == EXPRESSION_CONDITIONAL) {
        print_operand(text, tree, 0, false);
        g_string_append(text, " ? ");
        print_operand(text, tree, 1, false);
        g_string_append(text, " : ");
        print_operand(text, tree, 2, true);
    } else if (tree->operand[1]) {
        print_operand(text, tree, 0, true);
        g_string_append_printf(text, " %s ", expression_symbol(tree->kind));
        print_operand(text, tree, 1, false);
    } else {
        g_string_append(text, expression_symbol(tree->kind));
        print_operand(text, tree, 0, true);
    }
}

const char *expression_print(arena *pool, const expression *tree)
{
    GString *text = g_string_new(NULL);
    print(text, tree);
    return arena_adopt(pool, g_string_free(text, false), g_free);
}
