/* Obligations, counterexamples and assumptions, wherever they stand in the result. */
#include "reports/text/identity.h"
#include "reports/text/text.h"

#include <string.h>

void text_reasons(page *out, unsigned indent, const node *parent)
{
    NODE_EACH(reason, parent, "reason")
        text_line(out, indent, "%s%s", text_of(reason), text_source(out, reason));
}

void text_obligation(page *out, unsigned indent, const node *obligation)
{
    const char *waiver = node_get(obligation, "waiver");
    text_line(out, indent, "%-17s%s%s%s", text_get(obligation, "id"), text_verdict(out, obligation),
              waiver ? " by " : "", waiver ? waiver : "");
    text_reasons(out, indent + 2, obligation);
}

static const char *vendors(const node *example)
{
    if (node_has(example, "vendor", "both"))
        return "Intel and AMD";
    return node_has(example, "vendor", "amd") ? "AMD" : "Intel";
}

static const char *source_of(page *out, const node *obligation)
{
    const node *place = finding_place(obligation);
    return text_source(out, place == obligation ? obligation->parent : place);
}

void text_refutation(page *out, const char *where, const node *obligation)
{
    const char *claim = arena_printf(out->pool, "%s: %s [%s]", where, text_verdict(out, obligation),
                                     text_get(obligation, "id"));
    if (!node_child(obligation, "counterexample")) {
        text_line(out, 0, "%s", claim);
        text_reasons(out, 2, obligation);
    }
    NODE_EACH(example, obligation, "counterexample") {
        /* Unwrapped, as a compiler's message is, so that grep finds the whole claim. */
        g_string_append_printf(out->text, "%s on %s\n", claim, vendors(example));
        text_counterexample(out, 2, example);
    }
    text_field(out, 2, "id", "%s%s", finding_id(out->pool, obligation), source_of(out, obligation));
}

static void show_differences(page *out, unsigned indent, const node *example)
{
    if (!node_child(example, "difference"))
        return;
    const char *instruction = node_get(example, "instruction");
    GPtrArray *rows = text_rows(out);
    text_row(out, rows, "           ", text_bold(out, instruction ? instruction : "this exit"),
             text_bold(out, instruction && !g_str_has_prefix(instruction, "sys") ? "reference" : "iretq"),
             NULL);
    NODE_EACH(row, example, "difference")
        text_row(out, rows, text_get(row, "what"), text_get(row, "actual"), text_get(row, "reference"), NULL);
    text_table(out, indent, rows);
}

static void show_features(page *out, unsigned indent, const node *example)
{
    GPtrArray *settings = arena_pointers(out->pool);
    NODE_EACH(feature, example, "feature")
        g_ptr_array_add(settings, arena_printf(out->pool, "%s %s", text_get(feature, "name"),
                                               node_has(feature, "enabled", "true") ? "on" : "off"));
    if (settings->len)
        text_field(out, indent, "with", "%s", text_join(out, settings, ", "));
}

static void show_steps(page *out, unsigned indent, const node *listing)
{
    GPtrArray *rows = text_rows(out);
    NODE_EACH(step, listing, "step") {
        const bool deciding = node_has(step, "deciding", "true");
        if (!deciding && !out->verbose)
            continue;
        const char *label = out->verbose ? (deciding ? "          >" : "") : (rows->len ? "" : "decided by ");
        text_row(out, rows, label, text_get(step, "location"),
                 arena_printf(out->pool, "%s%s", text_of(step), text_source(out, step)), NULL);
    }
    if (out->verbose && rows->len)
        text_field(out, indent, "path", "(> marks the deciding instructions)");
    text_table(out, indent, rows);
}

static void show_values(page *out, unsigned indent, const node *example, const char *element,
                        const char *label)
{
    GPtrArray *values = arena_pointers(out->pool);
    NODE_EACH(value, example, element)
        g_ptr_array_add(values, arena_printf(out->pool, "%s=%s", text_get(value, "name"), text_of(value)));
    if (values->len)
        text_field(out, indent, label, "%s", text_join(out, values, " "));
}

static void show_replays(page *out, unsigned indent, const node *example)
{
    GPtrArray *results = arena_pointers(out->pool);
    NODE_EACH(replay, example, "replay") {
        const char *result = text_get(replay, "result"), *note = node_get(replay, "note");
        g_ptr_array_add(results, arena_printf(out->pool, "%s %s%s", text_get(replay, "emulator"),
                                              strcmp(result, "cannot-show") == 0 ? "cannot show it" : result,
                                              note ? arena_printf(out->pool, " (%s)", note) : ""));
    }
    if (results->len)
        text_field(out, indent, "replay", "%s", text_join(out, results, "; "));
}

void text_counterexample(page *out, unsigned indent, const node *example)
{
    if (node_get(example, "entry"))
        text_field(out, indent, "entry", "%s", node_get(example, "entry"));
    if (node_child(example, "summary"))
        text_field(out, indent, "frame", "%s", text_of(node_child(example, "summary")));
    if (out->verbose) {
        show_values(out, indent, example, "value", "saved");
        show_values(out, indent, example, "live", "live");
    }
    show_features(out, indent, example);
    show_differences(out, indent, example);
    NODE_EACH(finding, example, "finding") {
        const char *location = node_get(finding, "location");
        text_field(out, indent, "finding", "%s%s%s%s", location ? location : "", location ? ": " : "",
                   text_of(finding), text_source(out, finding));
    }
    const node *trace = node_child(example, "trace");
    if (trace && node_get(trace, "window-to") &&
        !node_has(trace, "window-from", node_get(trace, "window-to")))
        text_field(out, indent, "window", "from %s to %s", text_get(trace, "window-from"),
                   text_get(trace, "window-to"));
    NODE_EACH(listing, example, "listing")
        show_steps(out, indent, listing);
    NODE_EACH(advice, example, "advice")
        text_field(out, indent, "advice", "%s", text_of(advice));
    show_replays(out, indent, example);
}
