#include "reports/claim.h"

#include "reports/text/identity.h"
#include "reports/text/review.h"
#include "spec/text/story.h"
#include "spec/x86/obligation.h"

#include <string.h>

static const claim_rule OTHER_RULES[] = {
    {"exit-accounted", "Every return instruction in the image is accounted for.",
     "An exit that no entry reaches must be shown to return only to the kernel, or be waived with a reason."},
    {"entry-explored", "Every path from an entry point was followed to its end.",
     "A path ends early at an instruction that is not modelled, at an unresolved jump or at a limit."},
    {"mutants-explained", "Every fault planted in the exit code is caught, or shown to be harmless.",
     "A planted fault that survives unexplained marks an instruction that the proof does not cover."},
    {"hook-contract", "A C exit hook meets its contract.",
     "Frama-C must prove every goal of the function, those for run-time errors included."},
    {"model-agreement", "The emulator does what the model of the return instructions predicts.",
     "A case that is neither agreed nor a known deviation means that the model or the emulator is wrong."},
    {"no-new-caveat", "A change brings no assumption or waiver that is not built in.",
     "What the new build takes for granted and the old did not is something that is no longer proved."},
    {"admitted-compared", "The frames that leave by a fast exit were compared between two builds.",
     "The comparison needs every path of both builds to be finished, and an answer from the solver."},
    {"entry-agreement", "The emulator does what the model of the ways into ring 0 predicts.",
     "A case that is neither agreed nor a known deviation means that the model or the emulator is wrong."},
    {"gate-checked", "A gate that was checked in the old build is checked in the new, or is gone.",
     "Nothing is proved of a gate that is waived, or of an entry's code that no known gate leads to."},
    {"overall", "The result as a whole is proved.",
     "Holds what no other rule does: an unreadable image, an image without exits, a contradicted replay."},
    {0},
};

const claim_rule *claim_rules(arena *pool)
{
    claim_rule *rules = ARENA_NEW(pool, claim_rule, OBLIGATION_COUNT + G_N_ELEMENTS(OTHER_RULES));
    for (obligation which = 0; which < OBLIGATION_COUNT; which++)
        rules[which] = (claim_rule){obligation_id(which), obligation_claim(which), obligation_story(which)};
    memcpy(rules + OBLIGATION_COUNT, OTHER_RULES, sizeof OTHER_RULES);
    return rules;
}

const char *claim_part_name(const node *part)
{
    if (node_get(part, "file"))
        return node_get(part, "file");
    return node_get(part, "name") ? node_get(part, "name") : part->name;
}

GPtrArray *claim_caveats(const node *root, const char *element)
{
    GPtrArray *caveats = node_collect(root, element);
    for (guint i = caveats->len; i-- > 0;) {
        const node *owner = ((const node *)caveats->pdata[i])->parent;
        if (strcmp(owner->name, "caveat-change") == 0 ||
            (owner->parent && node_has(owner->parent, "side", "old")))
            g_ptr_array_remove_index(caveats, i);
    }
    return caveats;
}

typedef struct {
    page out;
    GPtrArray *claims;
    const node *part;
    verdict worst; /* of the claims since the part began */
} lister;

/* The claim's detail is what has been written on the page, and the element's reasons. */
static claim *add(lister *list, const node *element, const char *rule, const char *subject, verdict value)
{
    text_reasons(&list->out, 0, element);
    claim *added = ARENA_NEW(list->out.pool, claim, 1);
    *added = (claim){list->part,
                     element,
                     rule,
                     subject,
                     value,
                     verdict_name(value),
                     arena_printf(list->out.pool, "%s", list->out.text->str),
                     element};
    g_ptr_array_add(list->claims, added);
    g_string_truncate(list->out.text, 0);
    list->worst = verdict_worst(list->worst, value);
    return added;
}

static void add_obligation(lister *list, const node *duty, const char *subject)
{
    NODE_EACH(example, duty, "counterexample")
        text_counterexample(&list->out, 0, example);
    if (node_get(duty, "waiver"))
        text_line(&list->out, 0, "waived by %s", node_get(duty, "waiver"));
    add(list, duty, text_get(duty, "id"), subject, node_verdict(duty));
}

static const char *exit_subject(lister *list, const node *exit)
{
    const char *place = text_place(exit);
    return arena_printf(list->out.pool, "%s %s %s", text_get(exit, "instruction"), *place ? "at" : "of",
                        *place ? place : claim_part_name(exit->parent));
}

static void add_exit(lister *list, const node *exit)
{
    const char *subject = exit_subject(list, exit);
    verdict worst = VERDICT_NOT_APPLICABLE;
    NODE_EACH(duty, exit, "obligation") {
        add_obligation(list, duty, subject);
        worst = verdict_worst(worst, node_verdict(duty));
    }
    if (!node_child(exit, "obligation") || verdict_overall(node_verdict(exit)) > verdict_overall(worst))
        add(list, exit, "exit-accounted", subject, node_verdict(exit));
}

/* One handler may be run once for each kind of gate that leads to it. */
static const char *entry_subject(lister *list, const node *entry)
{
    const char *name = text_entry_name(&list->out, entry);
    NODE_EACH(other, entry->parent, "entry") {
        if (other != entry && node_get(entry, "vector") && node_has(other, "name", node_get(entry, "name")) &&
            node_has(other, "from", node_get(entry, "from")))
            return arena_printf(list->out.pool, "%s (vector %s)", name, node_get(entry, "vector"));
    }
    return name;
}

/* An interrupt need not return, and only one that was followed to its end has an obligation proved. */
static bool is_unexplored(const node *entry)
{
    const bool may_not_return = node_has(entry, "via", "interrupt") || node_has(entry, "from", "kernel");
    return node_verdict(entry) >= VERDICT_UNKNOWN && node_child(entry, "reason") &&
           !(may_not_return && node_find(entry, "obligation", "verdict", "proved"));
}

static void add_entry(lister *list, const node *entry)
{
    const char *subject = entry_subject(list, entry);
    NODE_EACH(duty, entry, "obligation")
        add_obligation(list, duty, subject);
    if (is_unexplored(entry))
        add(list, entry, "entry-explored", subject, VERDICT_UNKNOWN);
}

static void add_mutation(lister *list, const node *mutation)
{
    const uint64_t unexplained = node_number(mutation, "unexplained");
    text_line(&list->out, 0, "%" PRIu64 " of %s mutants are unexplained", unexplained,
              text_get(mutation, "tried"));
    add(list, mutation, "mutants-explained", "mutation", unexplained ? VERDICT_UNKNOWN : VERDICT_PROVED);
}

static void add_function(lister *list, const node *function)
{
    text_line(&list->out, 0, "%s of %s goals proved", text_get(function, "proved"),
              text_get(function, "goals"));
    NODE_EACH(goal, function, "unproved")
        text_line(&list->out, 0, "not proved: %s%s", text_of(goal), text_source(&list->out, goal));
    add(list, function, "hook-contract", text_get(function, "name"), node_verdict(function));
}

static void add_agreement(lister *list, const node *agreement)
{
    const uint64_t contradicted = node_number(agreement, "contradicted");
    text_line(&list->out, 0, "%" PRIu64 " of %s cases contradict the model", contradicted,
              text_get(agreement, "cases"));
    const char *rule = g_str_equal(agreement->name, "agreement") ? "model-agreement" : "entry-agreement";
    add(list, agreement, rule, text_get(agreement, "emulator"),
        contradicted ? VERDICT_REFUTED : VERDICT_PROVED);
}

/* A review claims that nothing got worse. A fault that is no news is excused, as by a waiver, under its own
 * name. */
static claim *add_finding(lister *list, const node *finding, const char *rule, const char *subject,
                          verdict now)
{
    const verdict weight = text_review_weight(finding);
    const bool is_excused = weight == VERDICT_PROVED && now >= VERDICT_UNKNOWN;
    claim *added = add(list, finding, rule, subject,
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
        add_obligation(list, duty, subject);
}

static void add_exit_pair(lister *list, const node *pair)
{
    const node *new = node_child(pair, "new"), *side = node_find(pair->parent, "build", "side", "new");
    const node *exit =
        new &&side ? node_find(node_child(side, "image"), "exit", "address", node_get(new, "address")) : NULL;
    if (!exit)
        return;
    const char *subject = exit_subject(list, exit);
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
        add(list, pair, "entry-explored",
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
            add_reviewed_obligation(list, side->parent, duty, entry_subject(list, entry));
    }
}

/* What does not fail the review is a note. */
static void add_unchecked_gate(lister *list, const node *gate)
{
    const verdict value = verdict_worst(text_review_weight(gate), VERDICT_WAIVED);
    add(list, gate, "gate-checked", text_review_gate(&list->out, gate), value)->outcome = "no longer checked";
}

static void add_new_sites(lister *list, const node *sites)
{
    text_line(&list->out, 0, "%s", text_review_sites(&list->out, sites));
    const char *subject = arena_printf(list->out.pool, "assumption %s", text_get(sites, "assumption"));
    add(list, sites, "no-new-caveat", subject, VERDICT_WAIVED)->outcome = "new sites";
}

static void add_caveat_change(lister *list, const node *change)
{
    if (text_review_weight(change) == VERDICT_PROVED)
        return;
    if (node_get(change, "old"))
        text_field(&list->out, 0, "old build", "%s", node_get(change, "old"));
    text_line(&list->out, 0, "%s", text_of(change->first));
    add(list, change, "no-new-caveat",
        arena_printf(list->out.pool, "%s %s", change->first->name, text_get(change->first, "id")),
        VERDICT_REFUTED);
}

static void add_admitted(lister *list, const node *set)
{
    const bool is_moot = node_has(set, "change", "unknown") && text_review_weight(set) == VERDICT_PROVED;
    add(list, set, "admitted-compared", node_get(set, "entry") ? node_get(set, "entry") : "64-bit SYSCALL",
        is_moot ? VERDICT_NOT_APPLICABLE : text_review_weight(set));
}

static const struct {
    const char *element;
    void (*add)(lister *list, const node *element);
} KINDS[] = {
    {"exit", add_exit},
    {"entry", add_entry},
    {"mutation", add_mutation},
    {"function", add_function},
    {"agreement", add_agreement},
    {"entry-agreement", add_agreement},
    {"exit-pair", add_exit_pair},
    {"entry-pair", add_entry_pair},
    {"caveat-change", add_caveat_change},
    {"unchecked-gate", add_unchecked_gate},
    {"new-sites", add_new_sites},
    {"build", add_reviewed_entries},
    {"admitted", add_admitted},
    {"entry-admitted", add_admitted},
};

/* Whatever makes a verdict worse than the claims under it must not get lost. */
static void add_remainder(lister *list, const node *whole, bool empty)
{
    if (!empty && verdict_overall(node_verdict(whole)) <= verdict_overall(list->worst))
        return;
    if (node_get(whole, "error"))
        text_line(&list->out, 0, "%s", node_get(whole, "error"));
    add(list, whole, "overall", claim_part_name(whole), node_verdict(whole));
}

static void add_part(lister *list, const node *part)
{
    const guint before = list->claims->len;
    list->part = part;
    list->worst = VERDICT_NOT_APPLICABLE;
    for (const node *child = part->first; child; child = child->next) {
        for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
            if (strcmp(child->name, KINDS[i].element) == 0)
                KINDS[i].add(list, child);
        }
    }
    add_remainder(list, part, list->claims->len == before);
}

GPtrArray *claim_list(arena *pool, const node *report)
{
    g_autoptr(GString) text = g_string_new(NULL);
    lister list = {.out = {.text = text, .pool = pool}, .claims = arena_pointers(pool)};
    verdict worst = VERDICT_NOT_APPLICABLE;
    for (const node *part = report->first; part; part = part->next) {
        /* A replay judges the emulators, not the saved result that it carries along. */
        if (node_has(report, "command", "replay") && strcmp(part->name, "emulation") != 0)
            continue;
        add_part(&list, part);
        worst = verdict_worst(worst, list.worst);
    }
    list.part = report;
    list.worst = worst;
    add_remainder(&list, report, !list.claims->len);
    return list.claims;
}
