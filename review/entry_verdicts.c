#include "review/entry_verdicts.h"

#include "review/standing.h"

typedef struct {
    node *review;
    const matching *all;
    GHashTable *stories; /* by story_key */
} comparison;

static standing standing_of(const entry_record *entry, obligation which)
{
    const node *judged = entry ? node_find(entry->element, "obligation", "id", obligation_id(which)) : NULL;
    return judged ? (standing){true, node_verdict(judged), judged} : (standing){0};
}

static effect effect_of(const matching *all, standing old, standing new)
{
    if (standing_lapses(old, new))
        return EFFECT_WORSE;
    /* A second time-out is no sign that nothing changed. */
    return new.value == VERDICT_UNKNOWN ? EFFECT_UNKNOWN : standing_effect(all, old, new);
}

/* An obligation with no doubt of its own is unknown because its entry was not finished. */
static const node *bearer_of_reasons(const entry_record *entry, standing own)
{
    return own.value == VERDICT_UNKNOWN && !node_child(own.judged, "reason") ? entry->element : own.judged;
}

/* Entries that tell the same story share one element, and the first one's counterexample. */
static const char *story_key(arena *pool, const entry_record *entry, obligation which, const standing *sides)
{
    const standing new = sides[SIDE_NEW];
    const node *reason = node_child(bearer_of_reasons(entry, new), "reason");
    const char *cause = entry->findings[which] ? entry->findings[which] : reason ? reason->text : "";
    const char *excuse = node_get(new.judged, "waiver");
    return arena_printf(pool, "%s %s %s %s %s", obligation_id(which), standing_name(sides[SIDE_OLD]),
                        standing_name(new), excuse ? excuse : "", cause);
}

static node *add_story(node *review, const entry_record *entry, obligation which, const standing *sides)
{
    const standing old = sides[SIDE_OLD], new = sides[SIDE_NEW];
    const bool stayed = old.present && old.value == new.value;
    node *story = standing_record_pair(review, stayed ? "shared" : "change", which, sides);
    const node *example = node_child(story, "counterexample");
    const node *finding = example ? node_child(example, "finding") : NULL;
    node_set(story, "entry", entry->name);
    copy_attribute(story, entry->element, "from");
    copy_place(story, finding ? finding : entry->element);
    if (!example)
        copy_children(story, bearer_of_reasons(entry, new), "reason");
    if (new.value == VERDICT_NOT_APPLICABLE)
        node_add_text(story, "reason", "the entry remains, and nothing is claimed of it any more");
    return story;
}

static void compare_obligation(const comparison *own, const entry_pair *pair, obligation which)
{
    const entry_record *entry = pair->of[SIDE_NEW];
    const standing old = standing_of(pair->of[SIDE_OLD], which), new = standing_of(entry, which);
    const standing sides[SIDE_COUNT] = {old, new};
    const effect found = effect_of(own->all, old, new);
    const bool stayed = old.present && old.value == new.value;
    if (!new.present || (stayed && new.value < VERDICT_UNKNOWN) || (!old.present && found == EFFECT_NONE))
        return;
    const char *key = story_key(own->all->pool, entry, which, sides);
    node *story = g_hash_table_lookup(own->stories, key);
    if (!story) {
        story = add_story(own->review, entry, which, sides);
        effect_set(story, found);
        g_hash_table_insert(own->stories, (void *)key, story);
    }
    name_entry(story, entry);
}

void entry_verdicts_compare(node *review, const matching *all)
{
    const comparison own = {review, all, arena_table(all->pool, g_str_hash, g_str_equal)};
    for (obligation which = EXIT_OBLIGATION_COUNT; which < OBLIGATION_COUNT; which++) {
        PAIR_EACH(entry_pair, pair, all->entries)
        compare_obligation(&own, pair, which);
    }
}
