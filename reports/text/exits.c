/* An image's exits: their verdicts, and the grid of their obligations. */
#include "reports/text/image.h"
#include "spec/x86/obligation.h"

enum { GRID_COLUMNS = 5 };

static const char *grid_cell(page *out, const node *exit, const char *id)
{
    const node *duty = node_find(exit, "obligation", "id", id);
    if (!duty)
        return "";
    if (node_verdict(duty) == VERDICT_NOT_APPLICABLE)
        return text_coloured(out, VERDICT_NOT_APPLICABLE, "n/a");
    const node *next = node_sibling(duty);
    const bool partly_waived = next && node_has(next, "id", id);
    return arena_printf(out->pool, "%s%s", text_verdict(out, duty), partly_waived ? "*" : "");
}

/* An obligation that is waived for some entries stands twice: as decided for the others, then as waived. */
static void show_partial_waivers(page *out, const GPtrArray *exits, guint first, guint end)
{
    for (guint i = first; i < end; i++) {
        NODE_EACH(duty, (const node *)exits->pdata[i], "obligation") {
            if (duty == node_find(exits->pdata[i], "obligation", "id", text_get(duty, "id")))
                continue;
            const node *entries = duty->last;
            text_line(out, 2, "* %u: %s is waived %s (%s)", i + 1, text_get(duty, "id"), text_of(entries),
                      text_get(duty, "waiver"));
        }
    }
}

static void show_grid(page *out, const GPtrArray *exits, guint first, guint end)
{
    GPtrArray *rows = text_rows(out);
    text_row(out, rows, "", NULL);
    for (guint i = first; i < end; i++) {
        const char *title = arena_printf(out->pool, "%u %s", i + 1, text_get(exits->pdata[i], "instruction"));
        g_ptr_array_add(rows->pdata[0], (void *)text_bold(out, title));
    }
    for (obligation which = 0; which < EXIT_OBLIGATION_COUNT; which++) {
        GPtrArray *cells = arena_pointers(out->pool);
        g_ptr_array_add(cells, (void *)obligation_id(which));
        bool decided = false;
        for (guint i = first; i < end; i++) {
            const char *cell = grid_cell(out, exits->pdata[i], obligation_id(which));
            g_ptr_array_add(cells, (void *)cell);
            decided = decided || *cell;
        }
        if (decided)
            g_ptr_array_add(rows, cells);
    }
    text_gap(out);
    text_table(out, 2, rows);
    show_partial_waivers(out, exits, first, end);
}

static const char *exit_remark(page *out, const node *exit)
{
    if (node_has(exit, "returns", "kernel"))
        return "  (returns to the kernel)";
    return text_source(out, exit);
}

/* Exits without obligations that need no attention are only named. */
static void show_settled(page *out, const node *image, bool waived)
{
    GPtrArray *places = arena_pointers(out->pool);
    NODE_EACH(exit, image, "exit") {
        if (node_child(exit, "obligation") || node_verdict(exit) >= VERDICT_UNKNOWN ||
            (node_verdict(exit) == VERDICT_WAIVED) != waived)
            continue;
        g_ptr_array_add(places, (void *)text_place(exit));
        if (!out->verbose)
            continue;
        text_line(out, 5, "%s  %s  %s%s", text_verdict(out, exit), text_get(exit, "instruction"),
                  text_place(exit), exit_remark(out, exit));
        text_reasons(out, 7, exit);
    }
    if (places->len && !out->verbose)
        text_field(out, 2, waived ? "waived" : "to kernel", "%s", text_few(out, places, "exit"));
}

void text_exits(page *out, const node *image)
{
    GPtrArray *judged = arena_pointers(out->pool), *rows = text_rows(out);
    NODE_EACH(exit, image, "exit") {
        const bool numbered = node_child(exit, "obligation") != NULL;
        if (numbered)
            g_ptr_array_add(judged, exit);
        if (numbered || node_verdict(exit) >= VERDICT_UNKNOWN)
            text_row(out, rows, numbered ? arena_printf(out->pool, "%u", judged->len) : "",
                     text_verdict(out, exit), text_get(exit, "instruction"),
                     arena_printf(out->pool, "%s%s", text_place(exit), exit_remark(out, exit)), NULL);
    }
    text_gap(out);
    text_table(out, 2, rows);
    show_settled(out, image, false);
    show_settled(out, image, true);
    for (guint first = 0; first < judged->len; first += GRID_COLUMNS)
        show_grid(out, judged, first, MIN(first + GRID_COLUMNS, judged->len));
}
