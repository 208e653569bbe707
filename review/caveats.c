#include "review/caveats.h"

#include "review/effect.h"
#include "review/wording.h"

/* A [call] section is quoted in several ways, and its text is not its section's. */
static bool is_quoted_by(const heading *head, const node *caveat)
{
    const char *kind = head->section->kind;
    const char *quoted = g_str_equal(kind, "waive") ? "waiver" : g_str_equal(kind, "saves") ? "saves" : NULL;
    if (!node_has(caveat, "id", head->id) ||
        !node_has(caveat, "source", head->built_in ? "built-in" : "profile"))
        return false;
    if (quoted || g_str_equal(caveat->name, "waiver") || g_str_equal(caveat->name, "saves"))
        return g_strcmp0(quoted, caveat->name) == 0;
    g_autofree char *opening = g_strdup_printf("[%s] ", kind);
    return *caveat->text == '[' ? g_str_has_prefix(caveat->text, opening)
                                : g_str_equal(kind, "call") || g_str_equal(kind, "assume");
}

#define FIND_QUOTED(list)                      \
    EACH(each, list) {                         \
        if (is_quoted_by(&each->head, caveat)) \
            return &each->head;                \
    }

static const heading *section_of(const profile *rules, const node *caveat)
{
    FIND_QUOTED(rules->assumptions)
    FIND_QUOTED(rules->entries)
    FIND_QUOTED(rules->calls)
    FIND_QUOTED(rules->stables)
    FIND_QUOTED(rules->aliases)
    FIND_QUOTED(rules->edits)
    FIND_QUOTED(rules->saves)
    FIND_QUOTED(rules->waivers)
    return NULL;
}

/* A section says what it applies to, which its text in a report may not. Clobbers and frames are compared for
 * each entry. */
static const char *wording_of(const matching *all, build_side which, const node *caveat)
{
    static const char *const OF_ENTRY[] = {"clobbers", "undefined", "frame", NULL};
    const heading *head = section_of(all->of[which]->target->rules, caveat);
    return head ? wording_of_section(all, which, head,
                                     g_str_equal(head->section->kind, "entry") ? OF_ENTRY : NULL)
                : wording_of_text(all, which, caveat->text);
}

/* True if the other build has an element of this kind that is like the caveat. The user's own are the same if
 * they say the same, under any name. The others' texts hold addresses. */
static bool has_like(const matching *all, build_side which, const node *caveat, const char *kind)
{
    const char *wording = wording_of(all, which, caveat);
    NODE_EACH(other, all->of[!which]->checked, kind) {
        const bool by_text = node_has(caveat, "source", "profile") || node_has(other, "source", "profile");
        if (by_text ? g_strcmp0(wording, wording_of(all, !which, other)) == 0
                    : node_has(other, "id", node_get(caveat, "id")))
            return true;
    }
    return false;
}

static bool has_resumer(const build *own)
{
    EACH(entry, own->target->entries) {
        if (entry->resumes)
            return true;
    }
    return false;
}

/* What the reader of Linux or Xen takes for granted is as built in as their profiles, and so is what is said
 * of FRED. What the kernel's code brings is not, unless it only says what the image lacks, or names another
 * of the functions that resume a thread: a compiler decides how many those are. */
static bool is_built_in(const matching *all, const node *caveat)
{
    const char *id = node_get(caveat, "id");
    if (!node_has(caveat, "source", "image"))
        return node_has(caveat, "source", "built-in") ||
               (node_has(caveat, "source", "standing") &&
                (g_str_equal(id, "no-fred") || g_str_equal(id, "fred-model")));
    if (g_str_has_prefix(id, "resumes-"))
        return has_resumer(all->of[SIDE_OLD]);
    return !g_strv_contains((const char *const[]){"joins", "idt", "frame-block", "flat-gs", NULL}, id);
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
            effect_set(element, which == SIDE_NEW && !is_built_in(all, caveat) ? EFFECT_WORSE : EFFECT_NONE);
        }
    }
}

/* A register that the entry no longer saves is excused from the obligations, as by a new waiver. */
static void list_new_clobbers(node *review, const matching *all)
{
    const field_set added = build_unsaved(all->of[SIDE_NEW]) & ~build_unsaved(all->of[SIDE_OLD]);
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
