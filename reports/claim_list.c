/* The claims of a check, a proof or a replay, and of a report as a whole. */
#include "reports/claim_lister.h"

#include <string.h>

claim *lister_add(lister *list, const node *element, const char *rule, const char *subject, verdict value)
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

void lister_add_obligation(lister *list, const node *duty, const char *subject)
{
    NODE_EACH(example, duty, "counterexample")
        text_counterexample(&list->out, 0, example);
    if (node_get(duty, "waiver"))
        text_line(&list->out, 0, "waived by %s", node_get(duty, "waiver"));
    lister_add(list, duty, text_get(duty, "id"), subject, node_verdict(duty));
}

const char *lister_exit_subject(lister *list, const node *exit)
{
    const char *place = text_place(exit);
    return arena_printf(list->out.pool, "%s %s %s", text_get(exit, "instruction"), *place ? "at" : "of",
                        *place ? place : claim_part_name(exit->parent));
}

static void add_exit(lister *list, const node *exit)
{
    const char *subject = lister_exit_subject(list, exit);
    verdict worst = VERDICT_NOT_APPLICABLE;
    NODE_EACH(duty, exit, "obligation") {
        lister_add_obligation(list, duty, subject);
        worst = verdict_worst(worst, node_verdict(duty));
    }
    if (!node_child(exit, "obligation") || verdict_overall(node_verdict(exit)) > verdict_overall(worst))
        lister_add(list, exit, "exit-accounted", subject, node_verdict(exit));
}

/* One handler may be run once for each kind of gate that leads to it. */
const char *lister_entry_subject(lister *list, const node *entry)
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
    const char *subject = lister_entry_subject(list, entry);
    NODE_EACH(duty, entry, "obligation")
        lister_add_obligation(list, duty, subject);
    if (is_unexplored(entry))
        lister_add(list, entry, "entry-explored", subject, VERDICT_UNKNOWN);
}

static void add_mutation(lister *list, const node *mutation)
{
    const uint64_t unexplained = node_number(mutation, "unexplained");
    text_line(&list->out, 0, "%" PRIu64 " of %s mutants are unexplained", unexplained,
              text_get(mutation, "tried"));
    lister_add(list, mutation, "mutants-explained", "mutation",
               unexplained ? VERDICT_UNKNOWN : VERDICT_PROVED);
}

static void add_function(lister *list, const node *function)
{
    text_line(&list->out, 0, "%s of %s goals proved", text_get(function, "proved"),
              text_get(function, "goals"));
    NODE_EACH(goal, function, "unproved")
        text_line(&list->out, 0, "not proved: %s%s", text_of(goal), text_source(&list->out, goal));
    lister_add(list, function, "hook-contract", text_get(function, "name"), node_verdict(function));
}

static void add_agreement(lister *list, const node *agreement)
{
    const uint64_t contradicted = node_number(agreement, "contradicted");
    text_line(&list->out, 0, "%" PRIu64 " of %s cases contradict the model", contradicted,
              text_get(agreement, "cases"));
    const char *rule = g_str_equal(agreement->name, "agreement") ? "model-agreement" : "entry-agreement";
    lister_add(list, agreement, rule, text_get(agreement, "emulator"),
               contradicted ? VERDICT_REFUTED : VERDICT_PROVED);
}

static const claim_source SOURCES[] = {
    {"exit", add_exit},
    {"entry", add_entry},
    {"mutation", add_mutation},
    {"function", add_function},
    {"agreement", add_agreement},
    {"entry-agreement", add_agreement},
    {0},
};

/* Whatever makes a verdict worse than the claims under it must not get lost. */
static void add_remainder(lister *list, const node *whole, bool empty)
{
    if (!empty && verdict_overall(node_verdict(whole)) <= verdict_overall(list->worst))
        return;
    if (node_get(whole, "error"))
        text_line(&list->out, 0, "%s", node_get(whole, "error"));
    lister_add(list, whole, "overall", claim_part_name(whole), node_verdict(whole));
}

static void add_part(lister *list, const node *part)
{
    const guint before = list->claims->len;
    const claim_source *sources = strcmp(part->name, "review") == 0 ? REVIEW_SOURCES : SOURCES;
    list->part = part;
    list->worst = VERDICT_NOT_APPLICABLE;
    for (const node *child = part->first; child; child = child->next) {
        for (const claim_source *each = sources; each->element; each++) {
            if (strcmp(child->name, each->element) == 0)
                each->add(list, child);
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
