#include "review/review.h"

#include "check/infer/setup.h"
#include "review/caveats.h"
#include "review/entries.h"
#include "review/entry_verdicts.h"
#include "review/gates.h"
#include "review/guard.h"
#include "review/hardening.h"
#include "review/new_violations.h"
#include "review/profiles.h"
#include "review/standing.h"
#include "review/unread.h"
#include "review/verdicts.h"

static bool should_return(const entry_record *entry)
{
    return entry && node_verdict(entry->element) == VERDICT_UNKNOWN && !entry->returns;
}

/* Whatever got worse may lie on a path that was not finished, even if the old build's was not either. */
static void compare_entry(node *review, const entry_pair *pair)
{
    const entry_record *old = pair->of[SIDE_OLD], *new = pair->of[SIDE_NEW];
    const bool in_doubt = new && (!new->finished || (should_return(new) && !should_return(old)));
    node *element = node_add(review, "entry-pair");
    node_set(element, "change",
             !old                                ? "added"
             : !new                              ? "removed"
             : g_str_equal(old->name, new->name) ? "kept"
                                                 : "renamed");
    node_set(element, "via", via_name(pair_entry(pair)->via));
    copy_attribute(element, pair_entry(pair)->element, "from");
    copy_attribute(element, pair_entry(pair)->element, "vector");
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        if (pair->of[which])
            node_set(element, side_name(which), pair->of[which]->name);
    }
    if (in_doubt)
        copy_children(element, new->element, "reason");
    effect_set(element, in_doubt ? EFFECT_UNKNOWN : EFFECT_NONE);
}

static const node *cost_in(const entry_pair *pair, build_side which, isolation setting)
{
    return pair->of[which] ? pair->of[which]->costs[setting] : NULL;
}

/* One of several entries for SYSCALL may serve only one setting; another pair then has both sides of the
 * other. */
static bool is_compared_elsewhere(const matching *all, const entry_pair *pair, isolation setting)
{
    const build_side which = cost_in(pair, SIDE_NEW, setting) ? SIDE_NEW : SIDE_OLD;
    PAIR_EACH(entry_pair, other, all->entries)
    {
        if (other != pair && other->of[which] == pair->of[which] && cost_in(other, !which, setting))
            return true;
    }
    return false;
}

static bool same_counts(const node *old, const node *new)
{
    bool same = node_get(new, "exit") && old->attributes->len == new->attributes->len;
    for (guint i = 0; i < new->attributes->len; i++) {
        const attribute *each = &g_array_index(new->attributes, attribute, i);
        same &= g_str_equal(each->name, "entry") || node_has(old, each->name, each->value);
    }
    return same;
}

static void compare_costs(node *review, const matching *all, const entry_pair *pair, isolation setting)
{
    const node *old = cost_in(pair, SIDE_OLD, setting), *new = cost_in(pair, SIDE_NEW, setting);
    if (!(old && new) && (!(old || new) || is_compared_elsewhere(all, pair, setting)))
        return;
    const entry_record *named = pair_entry(pair);
    node *element = node_add(review, "cost-pair");
    node_set(element, "entry", named->name);
    node_set(element, "via", via_name(named->via));
    node_set_flag(element, "same", old && new &&same_counts(old, new));
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        const node *cost = cost_in(pair, which, setting);
        if (cost && node_get(cost, "isolation"))
            node_set(element, "isolation", node_get(cost, "isolation"));
        if (cost)
            node_set(node_attach(element, node_copy(cost)), "build", side_name(which));
    }
}

node *review_builds(const build *old, const build *new)
{
    const check_options timed = check_options_from_now(new->target->options);
    g_autoptr(arena) pool = arena_new();
    const matching all = match_builds(pool, old, new);
    node *review = node_new("review");
    node_set(review, "file", node_get(new->checked, "file"));
    node_worsen(review, VERDICT_PROVED);
    NODE_EACH(reason, new->checked, "reason") {
        node_attach(review, node_copy(reason));
        node_worsen(review, VERDICT_UNKNOWN);
    }
    PAIR_EACH(entry_pair, pair, all.entries)
    compare_entry(review, pair);
    verdicts_compare(review, &all);
    entry_verdicts_compare(review, &all);
    violations_compare(review, &all, &timed.solving);
    entries_compare(review, &all);
    gates_compare(review, &all);
    profiles_compare(review, &all);
    hardening_compare(review, &all);
    caveats_compare(review, &all);
    unread_compare(review, &all);
    admitted_compare(review, &all, &timed.solving);
    PAIR_EACH(entry_pair, pair, all.entries)
    {
        for (isolation setting = 0; setting < ISOLATION_COUNT && !pair->only_by_gate; setting++)
            compare_costs(review, &all, pair, setting);
    }
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        node *element = node_add(review, "build");
        node_set(element, "side", side_name(which));
        node_attach(element, node_copy(all.of[which]->checked));
    }
    return review;
}
