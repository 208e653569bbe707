/* Stops a unit whose files a compiler may read otherwise than the cut does. */
#include "frama/source/unit.h"

/* The cut puts the header first, so nothing that could change its meaning may come before it. */
static void check_header_first(unit *part, const GPtrArray *source)
{
    const char *header = part->code->plan->includes[0];
    for (unsigned i = 0; i < source->len; i++) {
        const item *each = source->pdata[i];
        if (each->kind != ITEM_INCLUDE)
            unit_stop(part, each, NULL, "#include %s must come before this", header);
        if (each->kind != ITEM_INCLUDE || g_str_equal(each->name, header))
            return;
    }
}

/* A second inclusion would repeat the header's directives, after those of the source. */
static void check_includes(unit *part, const GPtrArray *items)
{
    const char *const *allowed = part->code->plan->includes;
    unsigned own = 0;
    for (unsigned i = 0; i < items->len; i++) {
        const item *each = items->pdata[i];
        if (each->kind != ITEM_INCLUDE)
            continue;
        if (!g_strv_contains(allowed, each->name))
            unit_stop(part, each, NULL, "%s is included, and the proof does not read it", each->name);
        else if (g_str_equal(each->name, allowed[0]) && own++ > 0)
            unit_stop(part, each, NULL, "%s is included a second time", each->name);
    }
}

void unit_screen(unit *part)
{
    const GPtrArray *items = tree_items(part->pool, part->code, part->goal);
    for (unsigned i = 0; i < items->len; i++) {
        const item *each = items->pdata[i];
        if (each->kind == ITEM_DOUBT)
            unit_stop(part, each, NULL, "%s leaves in doubt what is compiled", each->text);
    }
    if (!part->code->plan->includes)
        return;
    check_includes(part, items);
    for (unsigned i = 0; i < part->code->sources->len; i++)
        check_header_first(part, part->code->sources->pdata[i]);
}
