/* The view of a review: what got worse first, then what else changed. */
#include "reports/text/review.h"

#include "reports/text/caveats.h"
#include "reports/text/image.h"

#include <string.h>

enum { LONGEST_CONDITION = 120 };

verdict text_review_weight(const node *finding)
{
    if (node_has(finding, "effect", "worse"))
        return VERDICT_REFUTED;
    return node_has(finding, "effect", "unknown") ? VERDICT_UNKNOWN : VERDICT_PROVED;
}

const char *text_review_label(page *out, const node *finding, const char *otherwise)
{
    const verdict weight = text_review_weight(finding);
    return weight == VERDICT_PROVED ? otherwise : text_coloured(out, weight, text_get(finding, "effect"));
}

static void show_builds(page *out, const node *review)
{
    NODE_EACH(side, review, "build") {
        const node *image = node_child(side, "image");
        g_string_append_printf(out->text, "%s  %s: %s (exits: %s)\n", text_get(side, "side"),
                               text_bold(out, text_get(image, "file")), text_verdict(out, image),
                               text_tally(out, image, "exit"));
    }
}

static GPtrArray *entries_of(page *out, const node *story)
{
    GPtrArray *names = arena_pointers(out->pool);
    NODE_EACH(entry, story, "from")
        g_ptr_array_add(names, (void *)text_entry_name(out, entry));
    return names;
}

const char *text_review_entries(page *out, const node *finding)
{
    const GPtrArray *entries = entries_of(out, finding);
    return out->verbose || entries->len <= 2
               ? text_join(out, entries, ", ")
               : arena_printf(out->pool, "%s and %u more entries", (const char *)entries->pdata[0],
                              entries->len - 1);
}

void text_review_evidence(page *out, unsigned indent, const node *story)
{
    const GPtrArray *entries = entries_of(out, story);
    if (entries->len > 1 || !(node_child(story, "counterexample") || node_get(story, "entry")))
        text_field(out, indent, "from", "%s", text_some(out, entries));
    if (node_get(story, "waiver"))
        text_field(out, indent, "waived by", "%s", node_get(story, "waiver"));
    NODE_EACH(example, story, "counterexample")
        text_counterexample(out, indent, example);
}

/* One cause, such as a path that was not finished, moves many obligations alike. */
static bool same_story(page *out, const node *a, const node *b)
{
    static const char *const KEYS[] = {"address", "entry", "from", "old", "new", "effect", "waiver"};
    bool same = !node_child(a, "counterexample") && !node_child(b, "counterexample");
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++)
        same = same && node_has(a, KEYS[i], node_get(b, KEYS[i]));
    return same && g_str_equal(text_of(node_child(a, "reason")), text_of(node_child(b, "reason"))) &&
           (!(out->verbose || node_get(a, "entry")) ||
            g_str_equal(text_join(out, entries_of(out, a), " "), text_join(out, entries_of(out, b), " ")));
}

static const char *mode_of(const node *element)
{
    return node_has(element, "from", "kernel") ? " from kernel mode" : "";
}

static const char *subject_of(page *out, const node *story)
{
    return node_get(story, "entry")
               ? arena_printf(out->pool, "entry %s%s", node_get(story, "entry"), mode_of(story))
               : arena_printf(out->pool, "%s at %s", text_get(story, "instruction"), text_place(story));
}

static void show_story(page *out, const node *story, GHashTable *told)
{
    GPtrArray *ids = arena_pointers(out->pool);
    for (const node *other = story; other; other = node_sibling(other)) {
        if (other == story || same_story(out, story, other)) {
            g_ptr_array_add(ids, (void *)text_get(other, "obligation"));
            g_hash_table_add(told, (void *)other);
        }
    }
    const bool is_shared = g_str_equal(story->name, "shared");
    const char *plain = is_shared ? "shared" : node_has(story, "effect", "better") ? "better" : "changed";
    const char *novelty = node_get(story, "entry") ? "and new" : "on a new path";
    const char *was = node_has(story, "old", "absent")
                          ? novelty
                          : arena_printf(out->pool, "was %s", text_get(story, "old"));
    text_gap(out);
    /* Unwrapped, as a refutation is. */
    g_string_append_printf(out->text, "%s: %s: %s [%s], %s\n", text_review_label(out, story, plain),
                           subject_of(out, story), text_get(story, "new"), text_some(out, ids),
                           is_shared ? "in both builds" : was);
    if (!is_shared || out->verbose || text_review_weight(story) != VERDICT_PROVED) {
        text_review_evidence(out, 2, story);
        text_reasons(out, 2, story);
    }
}

static void show_stories(page *out, const node *review)
{
    static const char *const EFFECTS[] = {"worse", "unknown", "better", "none"}, *const KINDS[] = {"change",
                                                                                                   "shared"};
    GHashTable *told = arena_table(out->pool, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(EFFECTS) * G_N_ELEMENTS(KINDS); i++) {
        NODE_EACH(story, review, KINDS[i % G_N_ELEMENTS(KINDS)]) {
            if (node_has(story, "effect", EFFECTS[i / G_N_ELEMENTS(KINDS)]) &&
                !g_hash_table_contains(told, story))
                show_story(out, story, told);
        }
    }
}

static void show_doubted_entries(page *out, const node *review)
{
    GHashTable *told = arena_table(out->pool, g_str_hash, g_str_equal);
    NODE_EACH(pair, review, "entry-pair") {
        const char *reason = text_of(node_child(pair, "reason"));
        if (text_review_weight(pair) == VERDICT_PROVED || !g_hash_table_add(told, (void *)reason))
            continue;
        GPtrArray *names = arena_pointers(out->pool);
        for (const node *other = pair; other; other = node_sibling(other)) {
            if (g_str_equal(reason, text_of(node_child(other, "reason"))))
                g_ptr_array_add(names,
                                arena_printf(out->pool, "%s%s", text_get(other, "new"), mode_of(other)));
        }
        text_gap(out);
        text_line(out, 0, "%s: not every path from %s was followed to an exit",
                  text_review_label(out, pair, ""), text_some(out, names));
        text_reasons(out, 2, pair);
    }
}

static void show_entries(page *out, const node *review, const char *change)
{
    GPtrArray *names = arena_pointers(out->pool);
    NODE_EACH(pair, review, "entry-pair") {
        const char *old = text_get(pair, "old"), *new = text_get(pair, "new");
        if (node_has(pair, "change", change))
            g_ptr_array_add(names, arena_printf(out->pool, "%s%s%s%s", old, *old && *new ? " -> " : "", new,
                                                mode_of(pair)));
    }
    if (names->len)
        text_field(out, 0, g_str_equal(change, "renamed") ? "matched" : change, "%s %s",
                   names->len == 1 ? "entry" : "entries", text_some(out, names));
}

static void show_exit(page *out, const node *pair)
{
    const node *old = node_child(pair, "old"), *new = node_child(pair, "new"), *exit = new ? new : old;
    const bool is_kept = old && new, moved = is_kept && !node_has(pair, "effect", "none");
    const bool replaced = is_kept && !node_has(old, "instruction", text_get(new, "instruction"));
    const bool is_shared = is_kept && !moved && node_child(pair, "reason");
    if (is_kept && !moved && !replaced && !is_shared && !out->verbose)
        return;
    const char *plain = is_shared ? "shared" : moved || replaced ? "changed" : text_get(pair, "change");
    const char *history = !old && text_review_weight(pair) != VERDICT_PROVED ? ", and new" : "";
    if (is_kept && !is_shared)
        history = arena_printf(out->pool, "; was %s at %s, %s", text_get(old, "instruction"), text_place(old),
                               text_verdict(out, old));
    text_field(out, 0, text_review_label(out, pair, plain), "exit %s at %s%s, %s%s",
               text_get(exit, "instruction"), text_place(exit),
               node_has(exit, "returns", "kernel") ? " (to the kernel)" : "", text_verdict(out, exit),
               history);
    NODE_EACH(reason, pair, "reason")
        text_field(out, 0, "", "%s", text_of(reason));
}

const char *text_review_caveat(page *out, const node *caveat)
{
    return node_get(caveat, "scope")
               ? arena_printf(out->pool, "%s; scope: %s", text_of(caveat), node_get(caveat, "scope"))
               : text_of(caveat);
}

static void show_caveat(page *out, const node *change)
{
    const node *caveat = change->first;
    const bool fails = text_review_weight(change) != VERDICT_PROVED;
    const bool in_full = fails || out->verbose || node_has(caveat, "source", "profile");
    const char *proof = node_get(change, "old")   ? ", was proved"
                        : node_get(change, "new") ? ", now proved"
                                                  : "";
    text_field(out, 0, text_review_label(out, change, text_get(change, "change")), "%s%s %s (%s)%s%s%s",
               fails ? "new " : "", caveat->name, text_get(caveat, "id"), text_get(caveat, "source"), proof,
               in_full ? ": " : "", in_full ? text_review_caveat(out, caveat) : "");
}

static GPtrArray *places_of(page *out, const node *sites)
{
    GPtrArray *places = arena_pointers(out->pool);
    NODE_EACH(site, sites, "site")
        g_ptr_array_add(places, (void *)text_place(site));
    return places;
}

const char *text_review_sites(page *out, const node *sites)
{
    return arena_printf(out->pool, "%s is assumed of more sites, among these: %s",
                        text_get(sites, "assumption"), text_some(out, places_of(out, sites)));
}

static void show_new_sites(page *out, const node *sites)
{
    text_field(out, 0, "note", "%s", text_review_sites(out, sites));
}

const char *text_review_gate(page *out, const node *gate)
{
    g_auto(GStrv) vectors = g_strsplit(text_get(gate, "vectors"), " ", 0);
    const GPtrArray list = {(void **)vectors, g_strv_length(vectors)};
    const char *name = text_entry_name(out, gate);
    return list.len ? arena_printf(out->pool, "%s (vector%s %s)", name, list.len > 1 ? "s" : "",
                                   text_some(out, &list))
                    : name;
}

static void show_unchecked_gate(page *out, const node *gate)
{
    text_field(out, 0, text_review_label(out, gate, "note"), "gate %s is no longer checked: %s",
               text_review_gate(out, gate), text_of(node_child(gate, "reason")));
}

void text_review_frame(page *out, unsigned indent, const node *frame)
{
    GPtrArray *features = arena_pointers(out->pool), *words = arena_pointers(out->pool);
    NODE_EACH(feature, frame, "feature")
        g_ptr_array_add(features, (void *)text_get(feature, "name"));
    NODE_EACH(word, frame, "value")
        g_ptr_array_add(words, arena_printf(out->pool, "%s=%s", text_get(word, "name"), text_of(word)));
    text_field(out, indent, arena_printf(out->pool, "only in %s", text_get(frame, "only")), "%s%s%s",
               text_of(node_child(frame, "summary")), features->len ? ", with " : "",
               text_join(out, features, ", "));
    if (out->verbose)
        text_field(out, indent, "", "%s", text_join(out, words, " "));
}

/* A condition that runs to several lines says less than its instruction. */
static void show_test(page *out, const node *test)
{
    const char *label = arena_printf(out->pool, "%s tests", text_get(test, "only"));
    const bool has_place = node_get(test, "instruction");
    if (out->verbose || !has_place || strlen(text_of(test)) <= LONGEST_CONDITION) {
        text_field(out, 2, label, "%s", text_of(test));
        label = "";
    }
    if (has_place)
        text_field(out, 2, label, "%s  %s%s", text_place(test), text_get(test, "instruction"),
                   text_source(out, test));
}

static const char *admitted_details(page *out, const node *set)
{
    page own = *out;
    own.text = g_string_new(NULL);
    text_reasons(&own, 2, set);
    NODE_EACH(frame, set, "frame")
        text_review_frame(&own, 2, frame);
    NODE_EACH(test, set, "test")
        show_test(&own, test);
    return arena_adopt(out->pool, g_string_free(own.text, FALSE), g_free);
}

/* Entries that share a guard are told together. */
static void show_admitted(page *out, const node *set)
{
    const char *change = text_get(set, "change"), *details = admitted_details(out, set);
    GPtrArray *entries = arena_pointers(out->pool);
    NODE_EACH(other, set->parent, set->name) {
        if (!node_has(other, "change", change) || !g_str_equal(details, admitted_details(out, other)))
            continue;
        if (!entries->len && other != set)
            return;
        g_ptr_array_add(entries,
                        (void *)(node_get(other, "entry") ? node_get(other, "entry") : "the 64-bit SYSCALL"));
    }
    text_gap(out);
    text_line(out, 0, "frames that leave %s by a fast exit: %s", text_some(out, entries),
              g_str_equal(change, "unknown") ? text_coloured(out, VERDICT_UNKNOWN, change)
                                             : text_bold(out, change));
    g_string_append(out->text, details);
}

static void show_each(page *out, const node *review, const char *name,
                      void (*show)(page *out, const node *element))
{
    NODE_EACH(element, review, name)
        show(out, element);
}

const node *text_review_new_image(const node *review)
{
    const node *side = node_find(review, "build", "side", "new");
    return side ? node_child(side, "image") : NULL;
}

const char *text_review_yours(page *out, const node *review)
{
    const node *image = text_review_new_image(review);
    return text_yours(out, &(GPtrArray){(void **)&image, image != NULL});
}

static void show_caveats_of_new(page *out, const node *review, bool yours)
{
    if (text_review_new_image(review))
        text_caveats(out, 0, text_review_new_image(review), yours);
}

const char *text_review_total(verdict total)
{
    static const char *const TOTALS[] = {[VERDICT_PROVED] = "nothing got worse",
                                         [VERDICT_UNKNOWN] = "unknown whether something got worse",
                                         [VERDICT_REFUTED] = "something got worse"};
    return TOTALS[verdict_overall(total)];
}

void text_review(page *out, const node *review)
{
    show_builds(out, review);
    show_caveats_of_new(out, review, true);
    show_stories(out, review);
    text_review_losses(out, review);
    show_doubted_entries(out, review);
    text_gap(out);
    NODE_EACH(reason, review, "reason")
        text_line(out, 0, "%s: %s", text_coloured(out, VERDICT_UNKNOWN, "unknown"), text_of(reason));
    show_each(out, review, "exit-pair", show_exit);
    show_entries(out, review, "removed");
    show_entries(out, review, "added");
    show_entries(out, review, "renamed");
    show_each(out, review, "unchecked-gate", show_unchecked_gate);
    show_each(out, review, "caveat-change", show_caveat);
    show_each(out, review, "new-sites", show_new_sites);
    show_each(out, review, "admitted", show_admitted);
    show_each(out, review, "entry-admitted", show_admitted);
    text_review_hardening(out, review);
    text_review_costs(out, review);
    text_gap(out);
    show_caveats_of_new(out, review, false);
    text_gap(out);
    show_each(out, review, "series", text_review_series);
    const verdict total = verdict_overall(node_verdict(review));
    text_line(out, 0, "%s%s", text_coloured(out, total, text_review_total(total)),
              text_review_yours(out, review));
}
