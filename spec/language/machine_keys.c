#include "spec/language/machine_keys.h"

#include "spec/language/expression.h"

static bool read_widths(va_bits *widths, const ini_setting *setting, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    *widths = 0;
    for (const char *const *word = ini_words(pool, setting->value); *word; word++) {
        if (!g_str_equal(*word, "48") && !g_str_equal(*word, "57"))
            return ini_fail(setting, error, "va-bits must be 48, 57 or both, not '%s'", *word);
        *widths |= g_str_equal(*word, "48") ? VA_BITS_48 : VA_BITS_57;
    }
    return *widths || ini_fail(setting, error, "va-bits must be 48, 57 or both");
}

bool machine_read_setting(machine_facts *facts, const ini_setting *setting, bool *known, GError **error)
{
    *known = true;
    if (ini_is(setting, "star"))
        return expression_read_number(setting, &facts->star, error);
    if (ini_is(setting, "sysenter-cs"))
        return expression_read_number(setting, &facts->sysenter_cs, error);
    if (ini_is(setting, "va-bits"))
        return read_widths(&facts->widths, setting, error);
    *known = false;
    return true;
}
