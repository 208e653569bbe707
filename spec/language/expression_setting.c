/* Expressions as the values of settings. */
#include "spec/language/expression.h"

const expression *expression_read(arena *pool, const ini_setting *setting, expression_names names,
                                  GError **error)
{
    const expression *tree = expression_parse(pool, setting->value, names, error);
    if (!tree)
        g_prefix_error(error, "%s:%u: %s: ", setting->file, setting->line, setting->key);
    return tree;
}

bool expression_read_number(const ini_setting *setting, uint64_t *number, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    const expression *tree = expression_read(pool, setting, NAMES_OF_FRAME, error);
    if (!tree)
        return false;
    g_autoptr(term_store) store = term_store_new();
    const machine cpu = machine_variables(store);
    const term value = expression_value(tree, &(expression_scope){.cpu = &cpu}, NULL);
    if (!value || !term_is_constant(value))
        return ini_fail(setting, error, "%s must be a constant", setting->key);
    *number = value->value;
    return true;
}
