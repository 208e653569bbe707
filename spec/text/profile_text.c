#include "spec/text/profile_text.h"

const char *profile_describe(arena *pool, const heading *head)
{
    g_autoptr(GString) text = g_string_new(NULL);
    EACH(setting, head->section->settings) {
        if (!*head->section->argument && setting->key == head->id)
            return setting->value;
        if (!ini_is(setting, "reason") && !ini_is(setting, "optional") && !ini_is(setting, "when"))
            g_string_append_printf(text, "%s%s = %s", text->len ? "; " : "", setting->key, setting->value);
    }
    return arena_printf(pool, "%s", text->str);
}
