/* A review in a few sentences, for a mail and for the rows of a series. */
#include "reports/text/review_summary.h"

#include "reports/text/image.h"
#include "reports/text/review.h"

#include <string.h>

enum { MOST_POINTS = 8, HASH_LENGTH = 12 };

static const char *cause_of(page *out, const node *finding)
{
    const node *example = node_child(finding, "counterexample");
    if (example && node_child(example, "finding"))
        return arena_printf(out->pool, ": %s", text_of(node_child(example, "finding")));
    if (example)
        return arena_printf(out->pool, "; the frame is %s", text_of(node_child(example, "summary")));
    return node_child(finding, "reason")
               ? arena_printf(out->pool, ": %s", text_of(node_child(finding, "reason")))
               : "";
}

static const char *source_of(page *out, const node *element)
{
    return node_get(element, "line") ? text_source(out, element) + 1 : "";
}

static const char *of_verdict(page *out, const node *story)
{
    const char *where =
        node_get(story, "entry")
            ? arena_printf(out->pool, "for %s", text_review_entries(out, story))
            : arena_printf(out->pool, "at the %s at %s", text_get(story, "instruction"), text_place(story));
    const char *was = node_has(story, "old", "absent")
                          ? "which is new"
                          : arena_printf(out->pool, "and was %s", text_get(story, "old"));
    return arena_printf(out->pool, "%s is %s %s%s, %s%s", text_get(story, "obligation"),
                        text_get(story, "new"), where, source_of(out, story), was, cause_of(out, story));
}

static const char *of_exit(page *out, const node *pair)
{
    const node *exit = node_child(pair, "new") ? node_child(pair, "new") : node_child(pair, "old");
    return arena_printf(out->pool, "the %s%s at %s is %s%s", node_child(pair, "old") ? "" : "new ",
                        text_get(exit, "instruction"), text_place(exit), text_get(exit, "verdict"),
                        cause_of(out, pair));
}

static const char *of_entry(page *out, const node *pair)
{
    return arena_printf(out->pool, "a path was not followed to an exit%s", cause_of(out, pair));
}

static const char *of_caveat(page *out, const node *change)
{
    return arena_printf(out->pool, "the %s %s is %s: %s", change->first->name, text_get(change->first, "id"),
                        node_get(change, "new") ? "now proved" : "new",
                        text_review_caveat(out, change->first));
}

static const char *of_gate(page *out, const node *gate)
{
    return arena_printf(out->pool, "the gate %s is no longer checked%s", text_review_gate(out, gate),
                        cause_of(out, gate));
}

static const char *of_admitted(page *out, const node *set)
{
    return arena_printf(out->pool, "the frames that take a fast exit were not compared%s",
                        cause_of(out, set));
}

static const char *of_loss(page *out, const node *finding)
{
    const node *old = node_child(finding, "old"), *new = node_child(finding, "new");
    const char *source = source_of(out, new ? new : old ? old : finding);
    return arena_printf(out->pool, "%s%s%s", text_review_loss(out, finding), source,
                        old && !new &&*source ? " in the old build" : "");
}

static const struct {
    const char *element;
    const char *(*sentence)(page *out, const node *finding);
} KINDS[] = {
    {"change", of_verdict},          {"shared", of_verdict},       {"loss", of_loss},
    {"hardening", of_loss},          {"caveat-change", of_caveat}, {"unchecked-gate", of_gate},
    {"exit-pair", of_exit},          {"entry-pair", of_entry},     {"admitted", of_admitted},
    {"entry-admitted", of_admitted},
};

GArray *text_review_points(page *out, const node *review)
{
    static const char *const EFFECTS[] = {"worse", "unknown", "better"};
    GArray *points = arena_array(out->pool, sizeof(review_point));
    GHashTable *told = arena_table(out->pool, g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(EFFECTS) * G_N_ELEMENTS(KINDS); i++) {
        const char *effect = EFFECTS[i / G_N_ELEMENTS(KINDS)];
        NODE_EACH(each, review, KINDS[i % G_N_ELEMENTS(KINDS)].element) {
            if (!node_has(each, "effect", effect))
                continue;
            const review_point found = {effect, KINDS[i % G_N_ELEMENTS(KINDS)].sentence(out, each), each};
            if (g_hash_table_add(told, (void *)found.sentence))
                g_array_append_val(points, found);
        }
    }
    NODE_EACH(reason, review, "reason")
        g_array_append_val(points, ((review_point){"unknown", text_of(reason), reason}));
    NODE_EACH(row, review, "hardening") {
        if (node_has(row, "effect", "none") && !text_review_is_kept(row))
            g_array_append_val(points, ((review_point){"none", of_loss(out, row), row}));
    }
    return points;
}

const char *text_review_effect(const char *effect)
{
    return g_str_equal(effect, "none") ? "changed" : effect;
}

static void show_points(page *out, unsigned indent, const GArray *points)
{
    const guint shown = out->verbose ? points->len : MIN(points->len, MOST_POINTS);
    for (guint i = 0; i < shown; i++) {
        const review_point *each = &g_array_index(points, review_point, i);
        text_line(out, indent, "%s: %s", text_review_effect(each->effect), each->sentence);
    }
    if (shown < points->len)
        text_line(out, indent, "and %u more", points->len - shown);
}

static bool has_compared(const node *series)
{
    NODE_EACH(row, series, "commit") {
        if (node_get(row, "against"))
            return true;
    }
    return false;
}

static void show_commit(page *out, const node *row)
{
    const char *outcome = node_has(row, "effect", "none") ? "no worse" : text_get(row, "effect");
    text_field(out, 2, text_get(row, "id"), "%s%*s %s", text_review_label(out, row, outcome),
               (int)(sizeof "no worse" - strlen(outcome)), "", text_get(row, "subject"));
    text_reasons(out, 6, row);
    NODE_EACH(line, row, "log")
        g_string_append_printf(out->text, "        %s\n",
                               text_of(line)); /* a caret must stay under its word */
    if (node_get(row, "spans"))
        text_line(out, 6, "compared with %s, so this row includes the %s between, which did not build",
                  text_get(row, "against"), text_count(out, node_number(row, "spans") - 1, "commit"));
    GArray *points = arena_array(out->pool, sizeof(review_point));
    NODE_EACH(note, row, "note")
        g_array_append_val(points, ((review_point){text_get(note, "effect"), text_of(note), note}));
    show_points(out, 6, points);
    if (node_get(row, "admitted") && !node_has(row, "admitted", "same"))
        text_line(out, 6, "frames that take SYSRET: %s", node_get(row, "admitted"));
}

void text_review_series(page *out, const node *series)
{
    text_gap(out);
    text_line(out, 0, "%s, on top of %s:", text_get(series, "range"), text_get(series, "base"));
    NODE_EACH(row, series, "commit")
        show_commit(out, row);
    const node *first = node_get(series, "first-worse")
                            ? node_find(series, "commit", "id", node_get(series, "first-worse"))
                            : NULL;
    text_gap(out);
    if (!has_compared(series))
        text_line(out, 0, "no commit could be built, so only the base was checked");
    if (first)
        text_line(out, 0, "the first commit that is worse is %s (\"%s\")", text_get(first, "id"),
                  text_get(first, "subject"));
}

static void show_build(page *out, const node *side)
{
    const node *image = node_child(side, "image");
    g_autofree char *name = g_path_get_basename(text_get(image, "file"));
    text_line(out, 2, "%s: %s, %s%ssha256 %.*s: %s", text_get(side, "side"), name, text_get(image, "version"),
              node_get(image, "version") ? ", " : "", HASH_LENGTH, text_get(image, "sha256"),
              text_get(image, "verdict"));
}

static unsigned count_of(const node *parent, const char *name)
{
    unsigned count = 0;
    NODE_EACH(each, parent, name)
        count++;
    return count;
}

/* Whoever reads the mail cannot ask the report what the verdict rests on. */
static void show_premises(page *out, const node *review)
{
    const node *image = text_review_new_image(review);
    GPtrArray *own = arena_pointers(out->pool);
    for (const node *each = image ? image->first : NULL; each; each = each->next) {
        if (node_has(each, "source", "profile") && !g_str_equal(each->name, "proved-claim"))
            g_ptr_array_add(own, (void *)text_get(each, "id"));
    }
    if (image)
        text_line(out, 0, "The new build's verdicts rest on %s and %s%s%s.",
                  text_count(out, count_of(image, "assumption"), "assumption"),
                  text_count(out, count_of(image, "waiver"), "waiver"),
                  own->len ? "; from the kernel's own profile: " : "", text_join(out, own, ", "));
}

static void show_pair(page *out, const node *review)
{
    NODE_EACH(side, review, "build")
        show_build(out, side);
    text_gap(out);
    show_points(out, 0, text_review_points(out, review));
    text_gap(out);
    const node *admitted = node_child(review, "admitted");
    if (admitted)
        text_line(out, 0, "Frames that take SYSRET: %s.", text_get(admitted, "change"));
    NODE_EACH(frame, admitted ? admitted : review, "frame")
        text_review_frame(out, 2, frame);
}

char *review_summary_render(const node *report, GError **error)
{
    const node *review = node_child(report, "review");
    if (!review) {
        fail(error, "--summary: only a review has one");
        return NULL;
    }
    g_autoptr(arena) pool = arena_new();
    page out = {.text = g_string_new(NULL), .pool = pool};
    text_line(&out, 0, REVIEW_SUMMARY_OPENING "%s%s", text_review_total(node_verdict(report)),
              text_review_yours(&out, review));
    text_gap(&out);
    const node *series = node_child(review, "series");
    if (series)
        text_review_series(&out, series);
    if (series && !has_compared(series))
        return g_string_free(out.text, FALSE);
    if (!series || !node_get(series, "shown"))
        show_pair(&out, review);
    if (node_child(review, "shared"))
        text_line(&out, 0, "Both builds have %s.",
                  text_count(&out, count_of(review, "shared"), "other finding"));
    show_premises(&out, review);
    return g_string_free(out.text, FALSE);
}
