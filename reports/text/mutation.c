/* The view of the faults that were planted in an image's entries and exits. */
#include "reports/text/image.h"

/* The distinct values of a key among a mutant's effects: those that the profile explains, or the others. */
static const char *effects(page *out, const node *mutant, const char *key, bool explained)
{
    GPtrArray *words = arena_pointers(out->pool);
    NODE_EACH(each, mutant, "effect") {
        if ((node_get(each, "outside") != NULL) == explained &&
            !g_ptr_array_find_with_equal_func(words, text_get(each, key), g_str_equal, NULL))
            g_ptr_array_add(words, (void *)text_get(each, key));
    }
    return text_join(out, words, ", ");
}

static const char *heading_of(page *out, const node *mutant)
{
    if (node_has(mutant, "result", "caught"))
        return arena_printf(out->pool, "%s: %s", text_get(mutant, "as"), text_get(mutant, "by"));
    if (node_has(mutant, "result", "unexplained"))
        return arena_printf(out->pool, "%s, may differ in: %s",
                            text_coloured(out, VERDICT_UNKNOWN, "unexplained"),
                            effects(out, mutant, "name", false));
    if (!node_child(mutant, "effect"))
        return "harmless, ends in the same state";
    return arena_printf(out->pool, "harmless, outside the obligations: %s",
                        effects(out, mutant, "outside", true));
}

/* Mutants with the same result are listed together. */
static void show_mutants(page *out, const node *mutation, const char *result)
{
    GPtrArray *headings = arena_pointers(out->pool);
    GHashTable *groups = arena_table(out->pool, g_str_hash, g_str_equal);
    NODE_EACH(each, mutation, "mutant") {
        if (!node_has(each, "result", result))
            continue;
        char *heading = (char *)heading_of(out, each);
        if (!g_hash_table_contains(groups, heading)) {
            g_hash_table_insert(groups, heading, arena_pointers(out->pool));
            g_ptr_array_add(headings, heading);
        }
        g_ptr_array_add(g_hash_table_lookup(groups, heading), each);
    }
    for (guint i = 0; i < headings->len; i++) {
        const GPtrArray *group = g_hash_table_lookup(groups, headings->pdata[i]);
        text_line(out, 4, "%s", (const char *)headings->pdata[i]);
        for (guint j = 0; j < group->len; j++) {
            const node *each = group->pdata[j];
            text_line(out, 6, "%s  %s -> %s%s", text_place(each), text_get(each, "instruction"),
                      text_get(each, "change"), text_source(out, each));
        }
    }
}

void text_mutation(page *out, const node *image)
{
    const node *mutation = node_child(image, "mutation");
    if (!mutation)
        return;
    text_gap(out);
    unsigned refuted = 0, unknown = 0;
    NODE_EACH(each, mutation, "mutant") {
        refuted += node_has(each, "as", "refuted");
        unknown += node_has(each, "as", "unknown");
    }
    /* The XML's "caught" takes in the unknown ones, but only a refutation shows that the fault was seen. */
    text_field(out, 2, "mutants", "%u of %s refuted; %u unknown, %s harmless, %s unexplained", refuted,
               text_get(mutation, "tried"), unknown, text_get(mutation, "harmless"),
               text_get(mutation, "unexplained"));
    text_reasons(out, 4, mutation);
    if (out->verbose)
        show_mutants(out, mutation, "caught");
    show_mutants(out, mutation, "harmless");
    show_mutants(out, mutation, "unexplained");
    NODE_EACH(each, mutation, "outside")
        text_line(out, 4, "[outside %s] %s", text_get(each, "id"), text_get(each, "reason"));
    if (node_number(mutation, "unexplained"))
        text_line(out, 4,
                  "No obligation sees what the unexplained mutants change. Give the profile the key that "
                  "turns one on, or name the effect under [outside NAME] with a reason.");
}
