/* Any text is refused with a message, or parses to a tree that prints as text which parses. */
#include "check/explain/expression_of_term.h"
#include "check/explain/expression_print.h"
#include "spec/language/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strndup(size ? (const char *)data : "", MIN(size, 200));
    const expression *tree = expression_parse(pool, text, NAMES_OPEN, &error);
    g_assert(!tree != !error);
    if (!tree)
        return 0;
    const char *printed = expression_print(pool, tree);
    const expression *again = expression_parse(pool, printed, NAMES_OPEN, &error);
    /* The parentheses that the printer adds, as in -(-x), can take a text past the limit on nesting. */
    g_assert(again ? g_str_equal(printed, expression_print(pool, again))
                   : strstr(error->message, "nested deeper than the limit") != NULL);

    g_autoptr(term_store) store = term_store_new();
    const machine cpu = machine_variables(store);
    const frame saved = frame_variables(store, 0);
    const expression_scope scope = {.cpu = &cpu, .fields = &saved};
    const term value = expression_value(tree, &scope, NULL);
    if (value)
        expression_print(pool, expression_of_term(pool, value));
    return 0;
}
