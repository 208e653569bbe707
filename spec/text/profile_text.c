#include "spec/text/profile_text.h"

const char *profile_describe(arena *pool, const heading *head)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < head->section->settings->len; i++) {
        const ini_setting *setting = head->section->settings->pdata[i];
        if (!*head->section->argument && setting->key == head->id)
            return setting->value;
        if (!ini_is(setting, "reason") && !ini_is(setting, "optional") && !ini_is(setting, "when"))
            g_string_append_printf(text, "%s%s = %s", text->len ? "; " : "", setting->key, setting->value);
    }
    return arena_printf(pool, "%s", text->str);
}
