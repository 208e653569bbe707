/* A review's cost tables: one for each entry, old beside new. */
#include "reports/text/image.h"
#include "reports/text/review.h"

#include <string.h>

static const struct {
    const char *key, *label;
} ROWS[] = {
    {"exit", "leaves by"},
    {"instructions", "instructions"},
    {"cr3-writes", "CR3 writes"},
    {"serialising", "serialising"},
    {"indirect-branches", "indirect branches"},
    {"retpolines", "retpolines"},
    {"patched-jumps", "patched jumps"},
    {"code-pages", "code pages, user's CR3"},
    {"data-pages", "data pages, user's CR3"},
    {"reveals-base", "KASLR offset revealed"},
};

static const char *figure(const node *pair, const char *side, const char *key)
{
    const node *cost = node_find(pair, "cost", "build", side);
    const char *value = cost ? node_get(cost, key) : NULL;
    if (!value)
        return cost && node_child(cost, "reason") ? "?" : "-";
    return g_str_equal(value, "true") ? "yes" : g_str_equal(value, "false") ? "no" : value;
}

static const char *cell(page *out, const node *pair, const char *key)
{
    const char *old = figure(pair, "old", key), *new = figure(pair, "new", key);
    return g_str_equal(old, new) ? new : text_bold(out, arena_printf(out->pool, "%s -> %s", old, new));
}

static void show_table(page *out, const GPtrArray *pairs, bool in_full)
{
    GPtrArray *rows = text_rows(out);
    text_row(out, rows, "", NULL);
    for (guint i = 0; i < pairs->len; i++) {
        const char *setting = node_get(pairs->pdata[i], "isolation");
        g_ptr_array_add(rows->pdata[0],
                        arena_printf(out->pool, "%s%s", setting ? "isolation " : "", setting ? setting : ""));
    }
    if (!node_get(pairs->pdata[0], "isolation"))
        g_ptr_array_set_size(rows, 0);
    for (size_t row = 0; row < G_N_ELEMENTS(ROWS); row++) {
        GPtrArray *cells = arena_pointers(out->pool);
        bool is_shown = false;
        g_ptr_array_add(cells, (void *)ROWS[row].label);
        for (guint i = 0; i < pairs->len; i++) {
            g_ptr_array_add(cells, (void *)cell(out, pairs->pdata[i], ROWS[row].key));
            is_shown |=
                in_full ? !g_str_equal(cells->pdata[i + 1], "-") : strstr(cells->pdata[i + 1], "->") != NULL;
        }
        if (is_shown)
            g_ptr_array_add(rows, cells);
    }
    text_table(out, 2, rows);
}

static void show_pages(page *out, const node *cost)
{
    GPtrArray *pages = arena_pointers(out->pool);
    NODE_EACH(touched, cost, "page")
        g_ptr_array_add(
            pages, arena_printf(out->pool, "%s %s%s", text_get(touched, "kind"), text_place(touched),
                                node_has(touched, "reveals-base", "true") ? " (moves with the text)" : ""));
    if (pages->len)
        text_field(out, 2, arena_printf(out->pool, "%s pages", text_get(cost, "build")), "%s",
                   text_some(out, pages));
    text_reasons(out, 2, cost);
}

static GPtrArray *pairs_of_entry(page *out, const node *first, bool *same)
{
    GPtrArray *pairs = arena_pointers(out->pool);
    *same = true;
    for (const node *pair = first; pair; pair = node_sibling(pair)) {
        if (node_has(pair, "entry", text_get(first, "entry"))) {
            g_ptr_array_add(pairs, (void *)pair);
            *same &= node_has(pair, "same", "true");
        }
    }
    return pairs;
}

/* A kernel has dozens of interrupts, and they move together: the rows that changed in the first stand for
 * them. */
void text_review_costs(page *out, const node *review)
{
    GPtrArray *unshown[2] = {arena_pointers(out->pool), arena_pointers(out->pool)};
    GHashTable *kinds = arena_table(out->pool, g_str_hash, g_str_equal);
    NODE_EACH(first, review, "cost-pair") {
        const char *entry = text_get(first, "entry");
        if (node_find(review, "cost-pair", "entry", entry) != first)
            continue;
        bool same;
        const GPtrArray *pairs = pairs_of_entry(out, first, &same);
        const bool is_compared = node_sibling(node_child(first, "cost"));
        const bool in_full = out->verbose || node_has(first, "via", "syscall");
        if (!in_full && (same || !is_compared || !g_hash_table_add(kinds, (void *)text_get(first, "via")))) {
            if (is_compared)
                g_ptr_array_add(unshown[same], (void *)entry);
            continue;
        }
        text_gap(out);
        text_line(out, 0, "cost of %s: %s", entry, same ? "the same" : "old -> new");
        show_table(out, pairs, in_full);
        for (guint i = 0; i < pairs->len && in_full; i++) {
            NODE_EACH(cost, (const node *)pairs->pdata[i], "cost")
                show_pages(out, cost);
        }
    }
    text_gap(out);
    if (unshown[false]->len)
        text_line(out, 0, "cost also changed for %s; --verbose shows each", text_some(out, unshown[false]));
    if (unshown[true]->len)
        text_line(out, 0, "cost is the same for %s", text_some(out, unshown[true]));
}
