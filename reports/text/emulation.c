/* The terminal view of a replay. */
#include "reports/text/text.h"

/* The returns and the entries are reported alike, under their own names. */
typedef struct {
    const char *agreement, *rule; /* elements */
    const char *heading, *trial, *case_name;
} subject;

static const subject RETURNS = {"agreement", "rule", "returns", "return", "case"};
static const subject ENTRIES = {"entry-agreement", "entry-rule", "entries", "entry", "entry case"};

static void show_agreements(page *out, const node *emulation, const subject *of)
{
    const bool timed = node_get(node_child(emulation, of->agreement), "seconds") != NULL;
    GPtrArray *const rows = text_rows(out);
    text_row(out, rows, of->heading, "cases", "agreed", "known deviation", "contradicted",
             timed ? "a second" : "", NULL);
    NODE_EACH(each, emulation, of->agreement) {
        const double seconds = g_ascii_strtod(text_get(each, "seconds"), NULL);
        text_row(out, rows, text_get(each, "emulator"), text_get(each, "cases"), text_get(each, "agreed"),
                 text_get(each, "known"), text_get(each, "contradicted"),
                 seconds > 0 ? arena_printf(out->pool, "%.0f", (double)node_number(each, "cases") / seconds)
                             : "",
                 NULL);
    }
    text_table(out, 2, rows);
}

static void show_deviations(page *out, const node *agreement, const subject *of)
{
    const char *const emulator = text_get(agreement, "emulator");
    GPtrArray *const rows = text_rows(out);
    NODE_EACH(known, agreement, "deviation") {
        if (out->verbose)
            text_row(out, rows, emulator, text_get(known, "name"), text_get(known, "occurred"),
                     text_of(known), NULL);
        if (node_number(known, "absent"))
            text_field(out, 2, "changed", "%s no longer always %s: %s did not occur in %s", emulator,
                       text_of(known), text_get(known, "name"),
                       text_count(out, node_number(known, "absent"), of->trial));
    }
    text_table(out, 2, rows);
}

static void show_contradictions(page *out, const node *agreement, const subject *of)
{
    NODE_EACH(each, agreement, "contradiction") {
        text_gap(out);
        text_line(out, 0, "%s %s %s %s (%s, %s bits)", text_get(agreement, "emulator"),
                  text_coloured(out, VERDICT_REFUTED, "contradicts the model in"), of->case_name,
                  text_get(each, "case"), text_get(each, "vendor"), text_get(each, "va-bits"));
        text_field(out, 2, "state", "%s", text_of(each));
        text_field(out, 2, "predicted", "%s", text_get(each, "predicted"));
        text_field(out, 2, "observed", "%s", text_get(each, "observed"));
    }
}

static void show_names(page *out, const char *label, const GPtrArray *names)
{
    if (names->len)
        text_field(out, 2, label, "%s", text_join(out, names, ", "));
}

static void show_clauses(page *out, const node *emulation)
{
    GPtrArray *const clauses = arena_pointers(out->pool);
    NODE_EACH(each, emulation, "boundary") {
        const char *const by = text_get(each, "confirmed-by");
        g_ptr_array_add(
            clauses, arena_printf(out->pool, "%s (%s)", text_get(each, "clause"), *by ? by : "unconfirmed"));
    }
    show_names(out, "clauses", clauses);
}

static void show_rules(page *out, const node *emulation, const subject *of)
{
    GPtrArray *const unreached = arena_pointers(out->pool), *const unconfirmed = arena_pointers(out->pool);
    unsigned count = 0;
    NODE_EACH(each, emulation, of->rule) {
        count++;
        if (!*text_get(each, "confirmed-by"))
            g_ptr_array_add(node_number(each, "reached") ? unconfirmed : unreached,
                            (void *)text_get(each, "name"));
    }
    text_field(out, 2, "rules", "%u of the model's %u reached, %u confirmed", count - unreached->len, count,
               count - unreached->len - unconfirmed->len);
    show_names(out, "unconfirmed", unconfirmed);
    show_names(out, "not reached", unreached);
}

static void show_findings(page *out, const node *emulation, const subject *of)
{
    show_rules(out, emulation, of);
    NODE_EACH(each, emulation, of->agreement)
        show_deviations(out, each, of);
    NODE_EACH(each, emulation, of->agreement)
        show_contradictions(out, each, of);
}

static void show_confirmations(page *out, const node *emulation)
{
    GPtrArray *const rows = text_rows(out);
    text_row(out, rows, "", "confirmed", "cannot show", "contradicted", NULL);
    NODE_EACH(each, emulation, "confirmation")
        text_row(out, rows, text_get(each, "emulator"), text_get(each, "confirmed"),
                 text_get(each, "cannot-show"), text_get(each, "contradicted"), NULL);
    text_table(out, 2, rows);
    /* A witness is otherwise not shown. */
    g_autoptr(GPtrArray) replays = node_collect(emulation->parent, "replay");
    for (guint i = 0; i < replays->len; i++) {
        const node *const replay = replays->pdata[i], *const example = replay->parent;
        if (node_has(replay, "result", "contradicted") && node_get(example, "entry"))
            text_field(out, 2, text_get(replay, "emulator"), "the %s from %s to %s: %s", example->name,
                       text_get(example, "entry"), text_get(example, "location"), text_get(replay, "note"));
    }
}

void text_emulation(page *out, const node *emulation)
{
    const verdict result = node_verdict(emulation);
    if (result == VERDICT_NOT_APPLICABLE) {
        text_line(out, 0, "%s: the report has no counterexample or witness", text_bold(out, "replay"));
        return;
    }
    text_line(out, 0, "%s: %s", text_bold(out, "replay"),
              text_coloured(out, result,
                            result == VERDICT_REFUTED ? "an emulator contradicted the model"
                                                      : "no emulator contradicted the model"));
    if (!node_child(emulation, "agreement")) {
        show_confirmations(out, emulation);
        return;
    }
    show_agreements(out, emulation, &RETURNS);
    show_clauses(out, emulation);
    show_findings(out, emulation, &RETURNS);
    if (node_child(emulation, ENTRIES.agreement)) {
        text_gap(out);
        show_agreements(out, emulation, &ENTRIES);
        show_findings(out, emulation, &ENTRIES);
    }
}
