/* Writes a C program that asserts the value of seeded random expressions. On the way it checks that printing
 * a tree, and recovering one from its term, keep the value. */
#include "check/explain/expression_of_term.h"
#include "check/explain/expression_print.h"
#include "smt/term/model.h"
#include "spec/language/expression_tree.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const LEAVES[] = {"rax", "rbx",   "rflags",    "0UL",
                                     "1UL", "017UL", "0x10100UL", "0x8000000000000000UL"};

/* Few parentheses, so that precedence decides; and nothing that C leaves undefined. */
static const char *generate(arena *pool, GRand *random, int depth)
{
    if (!depth)
        return LEAVES[g_rand_int_range(random, 0, G_N_ELEMENTS(LEAVES))];
    const char *a = generate(pool, random, g_rand_int_range(random, 0, depth)),
               *b = generate(pool, random, depth - 1);
    const expression_kind kind =
        (expression_kind)g_rand_int_range(random, EXPRESSION_NOT, EXPRESSION_CONDITIONAL + 1);
    const char *symbol = expression_symbol(kind);
    /* In C a truth value is an int; adding 0UL widens it. */
    if (kind == EXPRESSION_CONDITIONAL)
        return arena_printf(pool, "(0UL + (%s ? %s : rax ? rbx : %s))", a, b, a);
    if (kind == EXPRESSION_NOT)
        return arena_printf(pool, "(0UL + !(%s))", b);
    if (kind < EXPRESSION_MULTIPLY)
        return arena_printf(pool, "%s %s", symbol, b);
    if (kind == EXPRESSION_SHIFT_LEFT || kind == EXPRESSION_SHIFT_RIGHT)
        return arena_printf(pool, "((0UL + (%s)) + rax %s ((%s) & 63))", a, symbol, b);
    if (kind == EXPRESSION_DIVIDE || kind == EXPRESSION_REMAINDER)
        return arena_printf(pool, "%s %s (%s | 1UL)", a, symbol, arena_printf(pool, "(%s)", b));
    return arena_printf(pool, "%s %s %s", a, symbol, b);
}

static term meaning(arena *pool, const char *text, const expression_scope *scope)
{
    g_autoptr(GError) error = NULL;
    const expression *tree = expression_parse(pool, text, NAMES_OF_FRAME, &error);
    if (!tree)
        g_error("%s", error->message);
    return expression_value(tree, scope, NULL);
}

static void write_case(GRand *random)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(model) values = model_new();
    const machine cpu = machine_variables(store);
    const frame saved = frame_variables(store, 0);
    const expression_scope scope = {.cpu = &cpu, .fields = &saved};
    static const field USED[] = {FIELD_RAX, FIELD_RBX, FIELD_RFLAGS};
    for (size_t i = 0; i < G_N_ELEMENTS(USED); i++) {
        const uint64_t high = g_rand_int(random), word = high << 32 | g_rand_int(random);
        const uint64_t value = word >> g_rand_int_range(random, 0, 64);
        model_set(values, saved.word[USED[i]], value);
        printf("%s = %" PRIu64 "UL; ", field_name(USED[i]), value);
    }
    const char *text = generate(pool, random, 4);
    const term original = meaning(pool, text, &scope);
    const char *printed = expression_print(pool, expression_parse(pool, text, NAMES_OF_FRAME, NULL));
    const char *recovered = expression_print(pool, expression_of_term(pool, original));
    const uint64_t value = model_value(values, original);
    if (model_value(values, meaning(pool, printed, &scope)) != value ||
        model_value(values, meaning(pool, recovered, &scope)) != value)
        g_error("%s\nprinted as %s\nrecovered as %s", text, printed, recovered);
    printf("assert((%s) == %" PRIu64 "UL);\n", text, value);
}

int main(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    puts("#include <assert.h>\nint main(void) { unsigned long rax, rbx, rflags;");
    for (int i = 0; i < 2000; i++)
        write_case(random);
    puts("}");
    return 0;
}
