#include "cli/init_drafts.h"

#include <string.h>

/* The symbol of a location; NULL unless a profile can name it as it stands. */
static char *symbol_of(const char *location)
{
    g_autofree char *name = location ? g_strndup(location, strcspn(location, "+")) : NULL;
    return name && g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_.$]*\\z", name, G_REGEX_RAW, 0)
               ? g_steal_pointer(&name)
               : NULL;
}

static void draft_calls(GString *text, const node *checked)
{
    NODE_EACH(call, checked, "call") {
        g_autofree char *name = node_get(call, "doubted") ? symbol_of(node_get(call, "name")) : NULL;
        if (name)
            g_string_append_printf(
                text,
                "\n# Not all that this callee calls could be read. If it never leaves interrupts on:\n"
                "# [call %s]\n# interrupts = off\n# reason = Say why.\n",
                name);
    }
}

static void draft_waivers(GString *text, const node *checked)
{
    g_autoptr(GHashTable) drafted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    NODE_EACH(exit, checked, "exit") {
        const bool is_unreached = node_verdict(exit) == VERDICT_UNKNOWN && !node_get(exit, "returns");
        char *name = is_unreached ? symbol_of(node_get(exit, "location")) : NULL;
        if (name && g_hash_table_add(drafted, name))
            g_string_append_printf(
                text,
                "\n# No entry was followed to this %s. If it only boots, or starts a program:\n"
                "# [waive exit-%u]\n# exits = %s\n# reason = Say why.\n",
                node_get(exit, "instruction"), g_hash_table_size(drafted), name);
    }
}

void init_draft_sections(GString *text, const image *kernel, const check_options *options)
{
    g_autoptr(node) checked = check_image(kernel, options, NULL);
    if (!checked)
        return;
    draft_calls(text, checked);
    draft_waivers(text, checked);
}
