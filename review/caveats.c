#include "review/caveats.h"

#include "review/effect.h"
#include "spec/text/profile_text.h"

/* A [call] section reads differently when it is proved and when it is assumed, and may then list addresses.
 */
static const char *wording_of(arena *pool, const build *own, const node *caveat)
{
    const bool may_be_call =
        g_str_equal(caveat->name, "assumption") || g_str_equal(caveat->name, "proved-claim");
    const bool is_stated = node_has(caveat, "source", "profile") || node_has(caveat, "source", "built-in");
    EACH(stated, own->target->rules->calls) {
        const char *wording = profile_describe(pool, &stated->head);
        const bool is_spelt_out = stated->interrupts == INTERRUPTS_STAY_OFF;
        if (may_be_call && is_stated && node_has(caveat, "id", stated->head.id) &&
            (is_spelt_out || g_str_has_suffix(caveat->text, wording)))
            return wording;
    }
    return caveat->text;
}

/* True if the other build has an element of this kind that is like the caveat. The user's own are the same if
 * they say the same, under any name. The others' texts hold addresses. */
static bool has_like(const matching *all, build_side which, const node *caveat, const char *kind)
{
    const char *wording = wording_of(all->pool, all->of[which], caveat);
    NODE_EACH(other, all->of[!which]->checked, kind) {
        const bool by_text = node_has(caveat, "source", "profile") || node_has(other, "source", "profile");
        if (by_text ? g_strcmp0(wording, wording_of(all->pool, all->of[!which], other)) == 0
                    : node_has(other, "id", node_get(caveat, "id")))
            return true;
    }
    return false;
}

/* What the reader of Linux's patch tables takes for granted is as built in as Linux's profile, and so is
 * leaving FRED out. `joins` is not: it is the kernel's code that brings it. */
static bool is_built_in(const node *caveat)
{
    return node_has(caveat, "source", "built-in") ||
           (node_has(caveat, "source", "standing") && node_has(caveat, "id", "no-fred")) ||
           (node_has(caveat, "source", "image") && !node_has(caveat, "id", "joins"));
}

static void list_unmatched(node *review, const matching *all, build_side which, const char *kind)
{
    NODE_EACH(caveat, all->of[which]->checked, kind) {
        if (has_like(all, which, caveat, kind))
            continue;
        node *element = node_add(review, "caveat-change");
        node_set(element, "change", which == SIDE_NEW ? "added" : "removed");
        node_attach(element, node_copy(caveat));
        if (g_str_equal(kind, "assumption") && has_like(all, which, caveat, "proved-claim")) {
            node_set(element, side_name(!which), "proved");
            effect_set(element, which == SIDE_NEW ? EFFECT_WORSE : EFFECT_BETTER);
        } else {
            effect_set(element, which == SIDE_NEW && !is_built_in(caveat) ? EFFECT_WORSE : EFFECT_NONE);
        }
    }
}

static field_set inferred_clobbers(const node *checked)
{
    field_set all = 0;
    NODE_EACH(each, checked, "inferred") {
        g_auto(GStrv) words = node_has(each, "name", "clobbers") ? g_strsplit(each->text, " ", 0) : NULL;
        field which;
        for (char **word = words; word && *word; word++)
            all |= field_parse(*word, &which) ? FIELD_BIT(which) : 0;
    }
    return all;
}

/* A register that the entry no longer saves is excused from the obligations, as by a new waiver. */
static void list_new_clobbers(node *review, const matching *all)
{
    const field_set added =
        inferred_clobbers(all->of[SIDE_NEW]->checked) & ~inferred_clobbers(all->of[SIDE_OLD]->checked);
    for (field each = 0; each < FIELD_RIP; each++) {
        if (!(added & FIELD_BIT(each)))
            continue;
        node *element = node_add(review, "caveat-change");
        node_set(element, "change", "added");
        node *excuse =
            node_add_text(element, "waiver", "%s is not saved, so it is a clobber", field_name(each));
        node_set(excuse, "id", "clobbers");
        node_set(excuse, "source", "image");
        effect_set(element, EFFECT_WORSE);
    }
}

void caveats_compare(node *review, const matching *all)
{
    for (build_side which = 0; which < SIDE_COUNT; which++) {
        list_unmatched(review, all, which, "assumption");
        list_unmatched(review, all, which, "waiver");
        list_unmatched(review, all, which, "saves");
    }
    list_new_clobbers(review, all);
}
