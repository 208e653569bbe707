#include "review/verdicts.h"

#include "review/standing.h"

/* The doubts about an exit that are none of its routes', such as a way in past its guard. */
static unsigned count_doubts(const node *exit)
{
    unsigned count = 0;
    NODE_EACH(reason, exit, "reason") {
        bool is_own = node_verdict(exit) >= VERDICT_UNKNOWN;
        NODE_EACH(way, exit, "route") {
            const node *told = node_child(way, "reason");
            is_own &= !(told && node_child(way, "outcome") && g_str_equal(told->text, reason->text));
        }
        count += is_own;
    }
    return count;
}

static standing standing_of(const node *exit, const entry_record *entry, obligation which)
{
    const node *way = build_route(entry, exit);
    if (!way)
        return (standing){0};
    standing own = {.present = true, .judged = node_find(way, "obligation", "id", obligation_id(which))};
    own.value = node_verdict(own.judged);
    if (own.value != VERDICT_NOT_APPLICABLE && count_doubts(exit))
        own.value = verdict_worst(own.value, VERDICT_UNKNOWN);
    return own;
}

/* Entries that tell the same story share one element, and the first one's counterexample. */
static node *find_story(const node *review, const char *name, const node *exit, obligation which,
                        const standing *sides)
{
    NODE_EACH(each, review, name) {
        if (node_has(each, "address", node_get(exit, "address")) &&
            node_has(each, "obligation", obligation_id(which)) &&
            node_has(each, "old", standing_name(sides[SIDE_OLD])) &&
            node_has(each, "new", standing_name(sides[SIDE_NEW])))
            return each;
    }
    return NULL;
}

static node *add_story(node *review, const char *name, const node *exit, obligation which,
                       const standing *sides)
{
    const standing new = sides[SIDE_NEW];
    node *story = standing_record_pair(review, name, which, sides);
    copy_place(story, exit);
    if (new.value >= VERDICT_UNKNOWN && !node_child(story, "counterexample"))
        copy_children(story, node_child(new.judged, "reason") ? new.judged : exit, "reason");
    if (standing_lapses(sides[SIDE_OLD], new))
        node_add_text(story, "reason", "%s",
                      which == OBLIGATION_FAST_PATH
                          ? "the entry no longer has a fast exit"
                          : "the code remains, and this is no longer claimed of it");
    return story;
}

/* An obligation may pass from one of an entry's exits to another, so it lapses only if none owes it. */
static standing owed_only_before(const entry_pair *entries, obligation which)
{
    const entry_record *old = entries->of[SIDE_OLD], *new = entries->of[SIDE_NEW];
    const node *judged =
        old && new &&new->finished && !build_owed(new, which) ? build_owed(old, which) : NULL;
    return judged ? (standing){true, node_verdict(judged), judged} : (standing){0};
}

static void compare_obligation(node *review, const matching *all, const exit_pair *exits,
                               const entry_pair *entries, obligation which)
{
    standing sides[SIDE_COUNT];
    for (build_side each = 0; each < SIDE_COUNT; each++)
        sides[each] = standing_of(exits->of[each], entries->of[each], which);
    const standing new = sides[SIDE_NEW], owed = owed_only_before(entries, which);
    const standing old = sides[SIDE_OLD] = standing_lapses(owed, new) ? owed : sides[SIDE_OLD];
    effect found = standing_lapses(owed, new) ? EFFECT_WORSE : standing_effect(all, old, new);
    const bool stayed = old.present && old.value == new.value;
    if (!new.present || (stayed && new.value < VERDICT_UNKNOWN) || (!old.present && found == EFFECT_NONE))
        return;
    /* A second time-out is no sign that nothing changed. */
    if (stayed && new.value == VERDICT_UNKNOWN &&
        node_verdict(new.judged) == VERDICT_UNKNOWN &&node_child(new.judged, "reason"))
        found = EFFECT_UNKNOWN;
    const char *name = stayed ? "shared" : "change", *entry = entries->of[SIDE_NEW]->name;
    node *story = find_story(review, name, exits->of[SIDE_NEW], which, sides);
    const bool is_first = !story;
    if (is_first)
        story = add_story(review, name, exits->of[SIDE_NEW], which, sides);
    if (is_first || found >= EFFECT_UNKNOWN)
        effect_set(story, found);
    if (!node_find(story, "from", "name", entry))
        node_set(node_add(story, "from"), "name", entry);
}

static void compare_exit(node *review, const matching *all, const exit_pair *pair)
{
    const node *old = pair->of[SIDE_OLD], *new = pair->of[SIDE_NEW];
    node *element = node_add(review, "exit-pair");
    node_set(element, "change", !old ? "added" : !new ? "removed" : "kept");
    standing sides[SIDE_COUNT] = {{0}};
    for (build_side each = 0; each < SIDE_COUNT; each++) {
        const node *exit = pair->of[each];
        if (!exit)
            continue;
        sides[each] = (standing){true, node_verdict(exit), exit};
        node *part = node_add(element, side_name(each));
        copy_place(part, exit);
        node_set_verdict(part, node_verdict(exit));
        copy_attribute(part, exit, "returns");
    }
    /* An exit with obligations that both builds have is judged by those. */
    const bool is_bare = new && !node_child(new, "obligation");
    const bool more_doubts = old && new &&count_doubts(old) && count_doubts(new) > count_doubts(old);
    effect found = is_bare || !old ? standing_effect(all, sides[SIDE_OLD], sides[SIDE_NEW]) : EFFECT_NONE;
    found = more_doubts ? MAX(found, EFFECT_UNKNOWN) : found;
    if (more_doubts || (is_bare && (found >= EFFECT_UNKNOWN || count_doubts(new))))
        copy_children(element, new, "reason");
    effect_set(element, found);
}

void verdicts_compare(node *review, const matching *all)
{
    PAIR_EACH(exit_pair, exits, all->exits)
    compare_exit(review, all, exits);
    PAIR_EACH(exit_pair, exits, all->exits)
    {
        for (obligation which = 0; which < EXIT_OBLIGATION_COUNT; which++) {
            PAIR_EACH(entry_pair, entries, all->entries)
            compare_obligation(review, all, exits, entries, which);
        }
    }
}
