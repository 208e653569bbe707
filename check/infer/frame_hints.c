#include "check/infer/frame_hints.h"

#include "check/segment/frame_layout.h"
#include "exec/abstract/callee_effects.h"
#include "exec/memory/memory.h"

/* Or popped by IRETQ, before it is overwritten. */
static bool is_read(const segment *seg, const event *handed, int64_t offset)
{
    const place slot = place_of(seg->space, layout_address(handed->snapshot, offset));
    term intact = handed->path;
    for (const event *each = handed; each < seg->explored.log.at + seg->explored.log.count; each++) {
        const bool pops = event_ends(each, END_EXIT) && each->at->decoded->exit == EXIT_IRETQ;
        const bool accesses = each->kind == EVENT_LOAD || each->kind == EVENT_STORE;
        if ((!pops && !accesses) ||
            !places_apart_by(slot,
                             place_of(seg->space, pops ? each->snapshot->word[FIELD_RSP] : each->value[0]),
                             pops ? 0 : -7, pops ? 8 * IRET_WORD_COUNT - 1 : 0))
            continue;
        if (each->kind == EVENT_STORE)
            intact = term_and(intact, term_not(each->path));
        else if (term_may_meet(intact, each->path))
            return true;
    }
    return false;
}

/* A word that is not the caller's selector, and that nothing reads, only keeps the place of one. */
static field_set padding_of(segment *seg, const event *handed)
{
    static const field SELECTORS[] = {FIELD_CS, FIELD_SS};
    const frame_layout *layout = handed->snapshot->layout;
    field_set padding = 0;
    for (const field *each = SELECTORS; each < SELECTORS + G_N_ELEMENTS(SELECTORS); each++) {
        if (layout->saved & FIELD_BIT(*each) && entry_is_fast(seg->entry) &&
            layout_word(seg, handed->snapshot, layout->offset[*each]) != seg->user.word[*each] &&
            !is_read(seg, handed, layout->offset[*each]))
            padding |= FIELD_BIT(*each);
    }
    return padding;
}

/* A system call's sixth argument is its handler's seventh, and is pushed last. */
static field_set argument_of(segment *seg, const event *handed)
{
    const state *now = handed->snapshot;
    int64_t offset;
    if (!entry_is_fast(seg->entry) || layout_argument(seg, now) ||
        !layout_holds(seg, now, now->word[FIELD_RSP], &offset))
        return 0;
    const field pushed = layout_field_at(now->layout, offset);
    return pushed < FIELD_RIP && !is_read(seg, handed, offset) ? FIELD_BIT(pushed) & CALLER_SAVED : 0;
}

/* Perhaps through a pointer that has been loaded anew. */
static bool is_loaded_later(const segment *seg, const event *handed, place at)
{
    for (const event *each = handed; each < seg->explored.log.at + seg->explored.log.count; each++) {
        const place from = each->kind == EVENT_LOAD ? place_of(seg->space, each->value[0]) : (place){0};
        if (from.where && from.offset == at.offset && regions_related(from.where, at.where))
            return true;
    }
    return false;
}

static field_set outlying_of(segment *seg, const event *handed)
{
    const state *now = handed->snapshot;
    field_set outlying = 0;
    for (const event *store = seg->explored.log.at; store < handed; store++) {
        if (store->kind != EVENT_STORE || store->value[1]->width != 64 ||
            !(store->value[1]->tags & TAINT_USER))
            continue;
        const place at = place_of(seg->space, store->value[0]);
        if (memory_is_on_stack(seg->space, now, store->value[0]) || at.where->in_image ||
            at.where->base->tags & TAINT_MACHINE || !is_loaded_later(seg, handed, at))
            continue;
        for (field each = 0; each < FIELD_COUNT; each++)
            outlying |= layout_is_users(seg, store->value[1], each) ? FIELD_BIT(each) : 0;
    }
    return outlying & ~now->layout->saved;
}

frame_hints frame_hints_from(segment *seg)
{
    frame_hints hints = {0};
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, NOTE_HANDOVER) && ((const handover *)each->detail)->is_first &&
            each->snapshot->layout->inferred) {
            hints.padding |= padding_of(seg, each) | argument_of(seg, each);
            hints.outlying |= outlying_of(seg, each);
        }
    }
    return hints;
}
