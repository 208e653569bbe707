#include "review/entries.h"

#include "check/explain/place.h"
#include "review/loss.h"
#include "review/wording.h"

static void place_at(node *element, const build *own, uint64_t address)
{
    if (!node_get(element, "address"))
        place_record(own->target, element, address, true);
}

static void record(node *review, const matching *all, loss_kind kind, const entry_record *entry,
                   const char *text)
{
    place_at(loss_record(review, kind, EFFECT_WORSE, entry, "%s", text), all->of[SIDE_NEW],
             node_number(entry->element, "address"));
}

/* A system call that has lost its fast exit shows that as a change of `fast-path`. */
static void compare_exits(node *review, const matching *all, const entry_record *old, const entry_record *new)
{
    if (!new->finished || new->from_kernel)
        return;
    if (old->returns && !new->returns && node_verdict(new->element) != VERDICT_UNKNOWN && !new->is_handed_on)
        record(review, all, LOSS_ENTRY, new,
               "no path returns to user mode any more, so no exit's verdict applies");
    else if (old->has_fast_exit && new->returns && !new->has_fast_exit &&
             !build_owed(old, OBLIGATION_FAST_PATH))
        record(review, all, LOSS_FAST_PATH, new, "no path leaves by SYSRET or SYSEXIT any more");
}

/* A register that is newly unsaved in the whole image is told among the waivers. */
static void compare_clobbers(node *review, const matching *all, const entry_record *old,
                             const entry_record *new)
{
    const field_set told = build_unsaved(all->of[SIDE_NEW]) & ~build_unsaved(all->of[SIDE_OLD]);
    const field_set at_any = (new->unsaved | new->undefined) & ~(old->unsaved | old->undefined);
    const field_set at_fast = new->clobbers & ~(old->clobbers | old->unsaved | old->undefined);
    g_autoptr(GString) names = g_string_new(NULL);
    for (field each = 0; each < FIELD_COUNT; each++) {
        if ((at_any | (new->has_fast_exit ? at_fast : 0)) & ~told & FIELD_BIT(each))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", field_name(each));
    }
    if (names->len && old->returns && new->returns)
        record(review, all, LOSS_CLOBBER, new,
               arena_printf(all->pool, "%s need no longer be given back to the user", names->str));
}

/* An inferred frame need not begin where a stated one does, and has no slot for a result. */
static bool has_same_slots(const frame_layout *old, const frame_layout *new)
{
    bool same = !((old->saved ^ new->saved) & ~FIELD_BIT(FIELD_RAX));
    for (field each = FIELD_RAX + 1; each < FIELD_COUNT && same; each++)
        same = !(old->saved & FIELD_BIT(each)) ||
               old->offset[each] - old->offset[FIELD_RIP] == new->offset[each] - new->offset[FIELD_RIP];
    return same;
}

/* The reference is whatever the frame is said to be, so another frame makes every verdict another claim. */
static void compare_frames(node *review, const matching *all, const entry_record *old,
                           const entry_record *new)
{
    const heading *before = old->stated_frame, *after = new->stated_frame;
    if (!(before && !before->built_in) && !(after && !after->built_in))
        return;
    const bool same = before && after ? g_str_equal(wording_of_section(all, SIDE_OLD, before, NULL),
                                                    wording_of_section(all, SIDE_NEW, after, NULL))
                                      : has_same_slots(&old->layout, &new->layout);
    if (!same)
        record(review, all, LOSS_FRAME, new,
               !before  ? "the profile now states a frame, and it is not the one that was inferred"
               : !after ? "the profile no longer states the frame, and another one is inferred"
                        : "the profile states another frame, so the exits are held to another reference");
}

static bool has_own_successor(const matching *all, const entry_pair *pair)
{
    const entry_record *old = pair->of[SIDE_OLD], *new = pair->of[SIDE_NEW];
    PAIR_EACH(entry_pair, other, all->entries)
    {
        if (new &&other != pair && other->of[SIDE_NEW] == new && !g_str_equal(old->name, new->name))
            return false;
    }
    return new;
}

/* Gates have their own account. An entry that shares its successor may have become a label in it. */
static void find_unchecked(node *review, const matching *all, const entry_pair *pair)
{
    const entry_record *old = pair->of[SIDE_OLD];
    const build *new = all->of[SIDE_NEW];
    if (old->via == VIA_INTERRUPT || has_own_successor(all, pair))
        return;
    const image_symbol *symbol = image_symbol_named(new->kernel, old->name);
    const bool may_be_label = pair->of[SIDE_NEW] || old->via == VIA_RESUME;
    if (symbol && !(may_be_label && g_hash_table_contains(new->explored, GSIZE_TO_POINTER(symbol->address))))
        place_at(loss_record(review, LOSS_ENTRY, EFFECT_WORSE, old,
                             "no longer checked as an entry, although its code is still in the image"),
                 new, symbol->address);
    else if (!symbol && (g_str_has_prefix(old->name, "0x") || !target_symbols(new->target, "*").count))
        loss_record(review, LOSS_ENTRY, EFFECT_UNKNOWN, old,
                    "no longer checked as an entry, and without symbols its code may still be in the image");
}

void entries_compare(node *review, const matching *all)
{
    PAIR_EACH(entry_pair, pair, all->entries)
    {
        const entry_record *old = pair->of[SIDE_OLD], *new = pair->of[SIDE_NEW];
        if (old)
            find_unchecked(review, all, pair);
        if (!old || !new)
            continue;
        compare_exits(review, all, old, new);
        compare_clobbers(review, all, old, new);
        compare_frames(review, all, old, new);
    }
}
