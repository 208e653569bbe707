/* The view of a checked image: what it is, what was decided, and what that rests on. */
#include "reports/text/image.h"

#include "reports/text/caveats.h"
#include "spec/x86/obligation.h"

#include <string.h>

const char *text_tally(page *out, const node *parent, const char *element)
{
    unsigned counts[VERDICT_REFUTED + 1] = {0};
    NODE_EACH(child, parent, element)
        counts[node_verdict(child)]++;
    GPtrArray *parts = arena_pointers(out->pool);
    for (verdict each = 0; each <= VERDICT_REFUTED; each++) {
        if (counts[each])
            g_ptr_array_add(parts, arena_printf(out->pool, "%u %s", counts[each], verdict_name(each)));
    }
    return parts->len ? text_join(out, parts, ", ") : "none";
}

/* The names of the children of one kind; with a key, only of those that have this value for it. */
static GPtrArray *names_of(page *out, const node *parent, const char *element, const char *key,
                           const char *value)
{
    GPtrArray *names = arena_pointers(out->pool);
    NODE_EACH(child, parent, element) {
        if (!key || node_has(child, key, value))
            g_ptr_array_add(names, (void *)text_get(child, "name"));
    }
    return names;
}

/* "NAME: slots" without the name; NULL if the fact is of another kind. */
static const char *slots_of(const node *fact)
{
    return node_has(fact, "name", "frame") ? strstr(text_of(fact), ": ") : NULL;
}

/* The gates of a table share a frame, which is shown once. */
static void show_fact(page *out, const char *label, const node *image, const node *fact)
{
    const char *slots = out->verbose ? NULL : slots_of(fact);
    unsigned alike = 0;
    NODE_EACH(other, image, "inferred") {
        if (slots && g_strcmp0(slots_of(other), slots) == 0 && !alike++ && other != fact)
            return;
    }
    if (alike > 1)
        text_field(out, 2, label, "frame: %.*s and %u more%s", (int)(slots - text_of(fact)), text_of(fact),
                   alike - 1, slots);
    else
        text_field(out, 2, label, "%s: %s", text_get(fact, "name"), text_of(fact));
}

static void show_identity(page *out, const node *image)
{
    static const char *const FACTS[] = {"error", "version", "sha256", "profile", "seconds"};
    for (size_t i = 0; i < G_N_ELEMENTS(FACTS); i++) {
        if (node_get(image, FACTS[i]))
            text_field(out, 2, FACTS[i], "%s", node_get(image, FACTS[i]));
    }
    const char *label = "inferred";
    NODE_EACH(fact, image, "inferred") {
        show_fact(out, label, image, fact);
        label = "";
    }
}

static void show_entry_obligations(page *out, const node *image)
{
    for (obligation which = EXIT_OBLIGATION_COUNT; which < OBLIGATION_COUNT; which++) {
        g_autoptr(node) all = node_new("all");
        NODE_EACH(entry, image, "entry") {
            const node *duty = node_find(entry, "obligation", "id", obligation_id(which));
            if (duty)
                node_set_verdict(node_add(all, "obligation"), node_verdict(duty));
        }
        if (all->first)
            text_field(out, 2, obligation_id(which), "%s", text_tally(out, all, "obligation"));
    }
}

static void show_entries(page *out, const node *image)
{
    GPtrArray *names = arena_pointers(out->pool);
    NODE_EACH(entry, image, "entry")
        g_ptr_array_add(names, (void *)text_entry_name(out, entry));
    if (!names->len)
        return;
    if (!out->verbose) {
        text_field(out, 2, "entries", "%s%s%s", text_tally(out, image, "entry"),
                   names->len <= MOST_NAMES ? ": " : "",
                   names->len <= MOST_NAMES ? text_some(out, names) : "");
        return;
    }
    text_field(out, 2, "entries", "%s", text_tally(out, image, "entry"));
    NODE_EACH(entry, image, "entry") {
        text_line(out, 4, "%s (%s): %s", text_entry_name(out, entry), text_get(entry, "via"),
                  text_verdict(out, entry));
    }
}

static void show_names(page *out, const char *label, const char *noun, const char *remark,
                       const GPtrArray *names)
{
    if (names->len)
        text_field(out, 2, label, "%s%s", text_few(out, names, noun), remark);
}

static void show_matches(page *out, const node *image)
{
    uint64_t count = 0;
    GPtrArray *rows = text_rows(out);
    NODE_EACH(match, image, "match") {
        const uint64_t here = MAX(node_number(match, "count"), 1);
        count += here;
        text_row(out, rows, text_place(match), text_get(match, "kind"),
                 arena_printf(out->pool, "%s%s", text_get(match, "inside"),
                              here > 1 ? arena_printf(out->pool, " (%" PRIu64 " times)", here) : ""),
                 NULL);
    }
    if (count)
        text_field(out, 2, "not exits", "%s with the bytes of one", text_count(out, count, "place"));
    if (out->verbose)
        text_table(out, 4, rows);
}

static void show_coverage(page *out, const node *image)
{
    show_entries(out, image);
    show_entry_obligations(out, image);
    show_names(out, "covering", "feature", ", both on and off", names_of(out, image, "feature", NULL, NULL));
    show_names(out, "summarising", "call", "", names_of(out, image, "call", "treatment", "summarised"));
    if (out->verbose)
        show_names(out, "entering", "call", "", names_of(out, image, "call", "treatment", "entered"));
    show_matches(out, image);
}

/* An exit stays proved when some of its obligations are waived, so those are counted beside it. */
static const char *exits_tally(page *out, const node *image)
{
    unsigned waived = 0;
    NODE_EACH(exit, image, "exit") {
        NODE_EACH(duty, exit, "obligation")
            waived += node_verdict(duty) == VERDICT_WAIVED;
    }
    const char *exits = text_tally(out, image, "exit");
    return waived ? arena_printf(out->pool, "%s; %s waived", exits, text_count(out, waived, "obligation"))
                  : exits;
}

static const char *yours_of(page *out, const node *image)
{
    return text_yours(out, &(GPtrArray){(void **)&image, 1});
}

void text_image(page *out, const node *image)
{
    text_line(out, 0, "%s", text_bold(out, text_get(image, "file")));
    text_missing_tests(out, image);
    show_identity(out, image);
    text_caveats(out, 2, image, true);
    text_exits(out, image);
    text_guards(out, image);
    text_gap(out);
    show_coverage(out, image);
    text_caveats(out, 2, image, false);
    text_faults(out, image);
    text_mutation(out, image);
    text_gap(out);
    if (!node_get(image, "error"))
        g_string_append_printf(out->text, "%s: %s (exits: %s)%s\n", text_get(image, "file"),
                               text_verdict(out, image), exits_tally(out, image), yours_of(out, image));
}

void text_image_briefly(page *out, const node *image)
{
    if (node_get(image, "error"))
        return;
    text_line(out, 0, "%s", text_bold(out, text_get(image, "file")));
    text_assumptions(out, 2, image);
    text_faults(out, image);
    text_mutation(out, image);
}

void text_images(page *out, const node *report)
{
    GPtrArray *rows = text_rows(out);
    text_row(out, rows, text_bold(out, "verdict"), text_bold(out, "exits"), text_bold(out, "image"), NULL);
    NODE_EACH(image, report, "image") {
        const bool unread = node_get(image, "error") != NULL;
        text_row(out, rows, unread ? text_coloured(out, VERDICT_UNKNOWN, "error") : text_verdict(out, image),
                 unread ? "-"
                        : arena_printf(out->pool, "%s%s", exits_tally(out, image), yours_of(out, image)),
                 text_get(image, "file"), NULL);
    }
    if (rows->len <= 2)
        return;
    text_gap(out);
    text_table(out, 0, rows);
}
