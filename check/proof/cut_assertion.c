#include "check/proof/cut_assertion.h"

#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

static bool is_scoped_to(word_list entries, const entry_point *entry)
{
    return entries && entry_matches(entry, entries);
}

/* A system call's exits speak of its caller and its result, which the assertion does not carry. */
bool cut_serves(const check_target *target, const entry_point *entry)
{
    bool serves = target->swaps_gs && entry->rule.via == VIA_INTERRUPT && !entry->from_kernel &&
                  !entry->is_fred && !entry_is_call(entry);
    EACH(each, target->rules->edits)
        serves = serves && !is_scoped_to(each->entries, entry);
    EACH(each, target->rules->assumptions)
        serves = serves && !is_scoped_to(each->entries, entry);
    return serves;
}

static bool has_machine(const cut_point *cut, const segment *seg, const state *now)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(cut->zeros); i++) {
        if (cut->zeros[i] & ~now->word[i]->zeros || cut->ones[i] & ~now->word[i]->ones)
            return false;
    }
    return now->word[CPU_GS_BASE] == seg->kernel_gs && now->word[CPU_OTHER_GS_BASE] == seg->user_gs &&
           now->word[CPU_FS_BASE] == seg->initial->word[CPU_FS_BASE] &&
           now->word[CPU_CR3] == now->word[GHOST_KERNEL_CR3];
}

static bool has_frame(const cut_point *cut, segment *seg, state *now)
{
    if (now->frame_base != now->word[FIELD_RSP] || !layouts_equal(now->layout, &cut->layout))
        return false;
    for (int64_t offset = 0; offset < (int64_t)cut->layout.size; offset += 8) {
        const field saved = layout_field_at(&cut->layout, offset);
        term word = layout_word(seg, now, offset);
        if (taint_of(seg->space->sources, word) != TAINT_FRAME ||
            (saved != FIELD_COUNT && word != now->word[GHOST_REFERENCE + saved]))
            return false;
    }
    return true;
}

/* The code before the cut may have made two pointers name one object, which the code after it would not see.
 */
static bool has_unrelated_pointers(const cut_point *cut, segment *seg, state *now)
{
    term_list pointers = {0};
    list_add(seg->pool, &pointers, now->frame_base);
    list_add(seg->pool, &pointers, seg->kernel_gs);
    EACH(name, cut->pointers) {
        term address =
            term_with(OP_ADD, name->is_per_cpu ? seg->kernel_gs : segment_word(seg, 0), name->offset);
        list_add(seg->pool, &pointers, memory_load(seg->space, now, address, 8));
    }
    const region *in_image = place_of(seg->space, segment_word(seg, 0)).where;
    EACH(each, pointers) {
        const region *own = place_of(seg->space, *each).where;
        if (regions_related(own, in_image) || own->spellings.count || !term_is_false(own->user_controlled))
            return false;
        for (const term *other = pointers.at; other < each; other++) {
            if (regions_related(own, place_of(seg->space, *other).where))
                return false;
        }
    }
    return true;
}

bool cut_assertion_holds(const cut_point *cut, segment *seg, state *now)
{
    if (seg->explored.calls || !has_machine(cut, seg, now))
        return false;
    state *scratch = state_copy(seg->space, now); /* A load leaves a cell behind. */
    return has_frame(cut, seg, scratch) && has_unrelated_pointers(cut, seg, scratch);
}
