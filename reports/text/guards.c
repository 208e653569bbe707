/* The condition that admits each fast exit, with the instruction behind each test. */
#include "reports/text/image.h"

#include <string.h>

enum { LONGEST_REPEATED_SYMBOL = 20 };

/* The symbol that all the tests share, if it is too long to repeat on each line; else "". */
static const char *long_symbol(page *out, const node *guard)
{
    const char *symbol = NULL;
    NODE_EACH(test, guard, "test") {
        const char *place = node_get(test, "location");
        if (!place || !node_get(test, "instruction"))
            continue;
        const char *own = arena_printf(out->pool, "%.*s", (int)strcspn(place, "+"), place);
        if (symbol && strcmp(own, symbol) != 0)
            return "";
        symbol = own;
    }
    return symbol && strlen(symbol) > LONGEST_REPEATED_SYMBOL ? symbol : "";
}

static const char *tests_text(const page *out, const node *guard)
{
    page own = {g_string_new(NULL), out->pool, out->colour, out->verbose};
    const char *symbol = long_symbol(&own, guard);
    if (*symbol)
        text_beside(&own, 4, "", arena_printf(own.pool, "in %s:", symbol));
    NODE_EACH(test, guard, "test") {
        const size_t shared = node_get(test, "location") ? strlen(symbol) : 0;
        const char *source = text_source(&own, test);
        text_beside(&own, 4, text_of(test),
                    node_get(test, "instruction")
                        ? arena_printf(own.pool, "%s  %s%s", text_place(test) + shared,
                                       text_get(test, "instruction"), source)
                        : source + strspn(source, " "));
    }
    return arena_adopt(own.pool, g_string_free(own.text, FALSE), g_free);
}

/* Entries that share a guard are told together. */
static void show_guards(page *out, const node *exit)
{
    GPtrArray *guards = arena_pointers(out->pool);
    GHashTable *entries = arena_table(out->pool, g_str_hash, g_str_equal);
    NODE_EACH(route, exit, "route") {
        if (!node_child(route, "admitted-when"))
            continue;
        void *tests = (void *)tests_text(out, node_child(route, "admitted-when"));
        if (!g_hash_table_contains(entries, tests)) {
            g_ptr_array_add(guards, tests);
            g_hash_table_insert(entries, tests, arena_pointers(out->pool));
        }
        g_ptr_array_add(g_hash_table_lookup(entries, tests), (void *)text_get(route, "entry"));
    }
    for (guint i = 0; i < guards->len; i++) {
        const char *tests = guards->pdata[i];
        const GPtrArray *names = g_hash_table_lookup(entries, tests);
        text_gap(out);
        text_line(out, 2, "%s %s by %s %s", text_join(out, names, " and "),
                  names->len > 1 ? "leave" : "leaves", text_bold(out, text_get(exit, "instruction")),
                  *tests ? "when" : "with no test of the frame");
        g_string_append(out->text, tests);
    }
}

static void show_witnesses(page *out, const node *exit)
{
    NODE_EACH(route, exit, "route") {
        NODE_EACH(witness, route, "witness") {
            text_gap(out);
            text_line(out, 2, "%s reaches %s", text_get(route, "entry"), text_place(exit));
            text_counterexample(out, 4, witness);
        }
    }
}

void text_guards(page *out, const node *image)
{
    NODE_EACH(exit, image, "exit") {
        /* IRET is what is left when no guard admits a frame, and every interrupt reaches it. */
        if (node_has(exit, "instruction", "iretq") || node_has(exit, "instruction", "eretu"))
            continue;
        show_guards(out, exit);
        if (out->verbose)
            show_witnesses(out, exit);
    }
}
