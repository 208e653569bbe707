#include "cli/init_round.h"

#include "result/address_text.h"

#include <string.h>

enum { LINE_WIDTH = 72, MOST_LISTED = 8 };

void draft_waiver(drafting *work, const char *comment, const char *lines)
{
    if (!g_hash_table_add(work->drafted, g_strdup(lines)))
        return;
    g_auto(GStrv) each = g_strsplit(lines, "\n", 0);
    g_string_append_printf(work->text, "\n# %s\n", comment);
    for (char **line = each; *line; line++)
        g_string_append_printf(work->text, "# %s\n", *line);
}

void draft(drafting *work, const char *comment, const char *lines)
{
    work->changes_paths |= !g_hash_table_contains(work->drafted, lines);
    draft_waiver(work, comment, lines);
}

const char *reason_with(const node *element, const char *words)
{
    g_autoptr(GPtrArray) reasons = node_collect(element, "reason");
    for (guint i = 0; i < reasons->len; i++) {
        if (strstr(((const node *)reasons->pdata[i])->text, words))
            return ((const node *)reasons->pdata[i])->text;
    }
    return NULL;
}

void draft_interrupts_off(drafting *work, uint64_t callee)
{
    const char *name = address_name(work->target, callee);
    if (!g_str_has_prefix(name, "0x"))
        draft(work, "Not all that this callee calls could be read. If it never leaves interrupts on:",
              FORMAT(work, "[call %s]\ninterrupts = off\nreason = Say why.", name));
}

static bool is_gate(const check_target *target, uint64_t address)
{
    EACH(each, target->tables.gates) {
        if (each->through.address == address)
            return true;
    }
    return false;
}

/* A pattern that matches these symbols, and besides only a few more of the gates; or NULL. */
static const char *pattern_of(const check_target *target, address_list addresses)
{
    char *pattern = arena_printf(target->pool, "%s", address_name(target, addresses.at[0]));
    EACH(address, addresses) {
        const char *name = address_name(target, *address);
        if (strlen(name) != strlen(pattern))
            return NULL;
        for (size_t i = 0; name[i]; i++)
            pattern[i] = (char)(pattern[i] == name[i] ? name[i] : '?');
    }
    const symbol_list matched = target_symbols(target, pattern);
    EACH(symbol, matched) {
        if (!list_has(addresses, (*symbol)->address) && !is_gate(target, (*symbol)->address))
            return NULL;
    }
    return matched.count >= addresses.count && matched.count < 2 * addresses.count ? pattern : NULL;
}

const char *draft_words(const check_target *target, address_list addresses)
{
    const char *pattern = addresses.count > MOST_LISTED ? pattern_of(target, addresses) : NULL;
    if (pattern)
        return pattern;
    g_autoptr(GString) text = g_string_new(NULL);
    size_t line = 0;
    EACH(address, addresses) {
        if (text->len - line > LINE_WIDTH) {
            g_string_append(text, "\n ");
            line = text->len;
        }
        g_string_append_printf(text, "%s%s", text->len ? " " : "", address_name(target, *address));
    }
    return arena_printf(target->pool, "%s", text->str);
}
