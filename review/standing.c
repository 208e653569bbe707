#include "review/standing.h"

const char *standing_name(standing own)
{
    return own.present ? verdict_name(own.value) : "absent";
}

static bool is_built_in_waiver(const matching *all, const node *judged)
{
    const node *stated = node_find(all->of[SIDE_NEW]->checked, "waiver", "id", node_get(judged, "waiver"));
    return stated && node_has(stated, "source", "built-in");
}

bool standing_lapses(standing old, standing new)
{
    return old.present && old.value != VERDICT_NOT_APPLICABLE && old.value != VERDICT_UNKNOWN &&
           new.present &&new.value == VERDICT_NOT_APPLICABLE;
}

effect standing_effect(const matching *all, standing old, standing new)
{
    if (!new.present || (old.present && old.value == new.value))
        return EFFECT_NONE;
    if (new.value >= VERDICT_UNKNOWN)
        return new.value == VERDICT_REFUTED ? EFFECT_WORSE : EFFECT_UNKNOWN;
    if (old.present && old.value > new.value)
        return new.value == VERDICT_PROVED ? EFFECT_BETTER : EFFECT_NONE;
    if (new.value != VERDICT_WAIVED)
        return EFFECT_NONE;
    const bool fell = old.present && old.value == VERDICT_PROVED;
    return fell || !is_built_in_waiver(all, new.judged) ? EFFECT_WORSE : EFFECT_NONE;
}

node *standing_record_pair(node *review, const char *name, obligation which, const standing *sides)
{
    node *story = node_add(review, name);
    node_set(story, "obligation", obligation_id(which));
    for (build_side each = 0; each < SIDE_COUNT; each++)
        node_set(story, side_name(each), standing_name(sides[each]));
    if (sides[SIDE_NEW].value == VERDICT_WAIVED)
        copy_attribute(story, sides[SIDE_NEW].judged, "waiver");
    copy_children(story, sides[SIDE_NEW].judged, "counterexample");
    return story;
}

void name_entry(node *story, const entry_record *entry)
{
    NODE_EACH(named, story, "from") {
        if (node_has(named, "name", entry->name) &&
            node_has(named, "from", node_get(entry->element, "from")) &&
            node_has(named, "vector", node_get(entry->element, "vector")))
            return;
    }
    node *named = node_add(story, "from");
    node_set(named, "name", entry->name);
    copy_attribute(named, entry->element, "from");
    copy_attribute(named, entry->element, "vector");
}

void copy_attribute(node *to, const node *from, const char *name)
{
    if (node_get(from, name))
        node_set(to, name, node_get(from, name));
}

void copy_place(node *to, const node *from)
{
    static const char *const NAMES[] = {"instruction", "address", "location", "file", "line"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        copy_attribute(to, from, NAMES[i]);
}

void copy_children(node *to, const node *from, const char *name)
{
    NODE_EACH(child, from, name)
        node_attach(to, node_copy(child));
}
