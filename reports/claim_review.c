/* The claims of a review. */
#include "reports/claim_lister.h"
#include "reports/text/identity.h"
#include "reports/text/review.h"

/* A review claims that nothing got worse. A fault that is no news is excused, as by a waiver, under its own
 * name. */
static claim *add_finding(lister *list, const node *finding, const char *rule, const char *subject,
                          verdict now)
{
    const verdict weight = text_review_weight(finding);
    const bool is_excused = weight == VERDICT_PROVED && now >= VERDICT_UNKNOWN;
    claim *added = lister_add(list, finding, rule, subject,
                              is_excused                 ? VERDICT_WAIVED
                              : weight == VERDICT_PROVED ? now
                                                         : weight);
    added->outcome =
        is_excused ? arena_printf(list->out.pool, "%s in both builds", verdict_name(now)) : verdict_name(now);
    return added;
}

static void add_reviewed_obligation(lister *list, const node *review, const node *duty, const char *subject)
{
    const guint before = list->claims->len;
    for (const node *story = review->first; story; story = story->next) {
        verdict now;
        if (!finding_is_told_by(story, duty) || !verdict_parse(node_get(story, "new"), &now))
            continue;
        text_field(&list->out, 0, "old build", "%s", text_get(story, "old"));
        text_review_evidence(&list->out, 0, story);
        add_finding(list, story, text_get(duty, "id"), subject, now)->about = duty;
    }
    if (list->claims->len == before)
        lister_add_obligation(list, duty, subject);
}

static void add_exit_pair(lister *list, const node *pair)
{
    const node *new = node_child(pair, "new"), *side = node_find(pair->parent, "build", "side", "new");
    const node *exit =
        new &&side ? node_find(node_child(side, "image"), "exit", "address", node_get(new, "address")) : NULL;
    if (!exit)
        return;
    const char *subject = lister_exit_subject(list, exit);
    NODE_EACH(duty, exit, "obligation") {
        if (node_find(exit, "obligation", "id", node_get(duty, "id")) == duty)
            add_reviewed_obligation(list, pair->parent, duty, subject);
    }
    if (!node_child(exit, "obligation") || node_child(pair, "reason"))
        add_finding(list, pair, "exit-accounted", subject, node_verdict(exit))->about = exit;
}

static void add_entry_pair(lister *list, const node *pair)
{
    if (text_review_weight(pair) != VERDICT_PROVED)
        lister_add(list, pair, "entry-explored",
                   arena_printf(list->out.pool, "%s%s", text_get(pair, "new"),
                                node_has(pair, "from", "kernel") ? " from kernel mode" : ""),
                   VERDICT_UNKNOWN);
}

static void add_reviewed_entries(lister *list, const node *side)
{
    if (!node_has(side, "side", "new"))
        return;
    NODE_EACH(entry, node_child(side, "image"), "entry") {
        NODE_EACH(duty, entry, "obligation")
            add_reviewed_obligation(list, side->parent, duty, lister_entry_subject(list, entry));
    }
}

/* What does not fail the review is a note. */
static void add_unchecked_gate(lister *list, const node *gate)
{
    const verdict value = verdict_worst(text_review_weight(gate), VERDICT_WAIVED);
    lister_add(list, gate, "gate-checked", text_review_gate(&list->out, gate), value)->outcome =
        "no longer checked";
}

static void add_new_sites(lister *list, const node *sites)
{
    text_line(&list->out, 0, "%s", text_review_sites(&list->out, sites));
    const char *subject = arena_printf(list->out.pool, "assumption %s", text_get(sites, "assumption"));
    lister_add(list, sites, "no-new-caveat", subject, VERDICT_WAIVED)->outcome = "new sites";
}

static void add_caveat_change(lister *list, const node *change)
{
    if (text_review_weight(change) == VERDICT_PROVED)
        return;
    if (node_get(change, "old"))
        text_field(&list->out, 0, "old build", "%s", node_get(change, "old"));
    text_line(&list->out, 0, "%s", text_review_caveat(&list->out, change->first));
    lister_add(list, change, "no-new-caveat",
               arena_printf(list->out.pool, "%s %s", change->first->name, text_get(change->first, "id")),
               VERDICT_REFUTED);
}

static void add_admitted(lister *list, const node *set)
{
    const bool is_moot = node_has(set, "change", "unknown") && text_review_weight(set) == VERDICT_PROVED;
    lister_add(list, set, "admitted-compared",
               node_get(set, "entry") ? node_get(set, "entry") : "64-bit SYSCALL",
               is_moot ? VERDICT_NOT_APPLICABLE : text_review_weight(set));
}

static void add_loss(lister *list, const node *loss)
{
    const bool is_measure = g_str_equal(loss->name, "hardening");
    const bool is_changed = is_measure && node_has(loss, "effect", "none") && !text_review_is_kept(loss);
    if (text_review_weight(loss) == VERDICT_PROVED && !is_changed)
        return;
    const char *rule = is_measure                     ? "hardening-kept"
                       : node_get(loss, "obligation") ? node_get(loss, "obligation")
                                                      : "no-lost-guarantee";
    const char *what = text_get(loss, node_get(loss, "name") ? "name" : "kind");
    text_line(&list->out, 0, "%s", text_review_loss(&list->out, loss));
    text_review_loss_details(&list->out, 0, loss);
    if (is_measure && !node_child(loss, "new"))
        text_line(&list->out, 0, "The place is the old build's.");
    const char *subject = node_child(loss, "from") ? arena_printf(list->out.pool, "%s of %s", what,
                                                                  text_review_entries(&list->out, loss))
                                                   : what;
    if (is_changed)
        lister_add(list, loss, rule, subject, VERDICT_WAIVED)->outcome = "changed";
    else
        lister_add(list, loss, rule, subject, text_review_weight(loss));
}

static void add_series(lister *list, const node *series)
{
    NODE_EACH(commit, series, "commit") {
        NODE_EACH(note, commit, "note")
            text_line(&list->out, 0, "%s: %s", text_review_effect(text_get(note, "effect")), text_of(note));
        lister_add(list, commit, "commit-no-worse",
                   arena_printf(list->out.pool, "%s %s", text_get(commit, "id"), text_get(commit, "subject")),
                   text_review_weight(commit));
    }
}

const claim_source REVIEW_SOURCES[] = {
    {"exit-pair", add_exit_pair},
    {"entry-pair", add_entry_pair},
    {"caveat-change", add_caveat_change},
    {"unchecked-gate", add_unchecked_gate},
    {"new-sites", add_new_sites},
    {"build", add_reviewed_entries},
    {"admitted", add_admitted},
    {"entry-admitted", add_admitted},
    {"loss", add_loss},
    {"hardening", add_loss},
    {"series", add_series},
    {0},
};
