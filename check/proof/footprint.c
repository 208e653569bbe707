#include "check/proof/footprint.h"

#include "check/segment/frame_layout.h"
#include "exec/memory/home.h"

bool footprint_name(const segment *seg, place at, named_word *name)
{
    *name = (named_word){.is_per_cpu = at.where->base == (seg->swaps_gs ? seg->kernel_gs : seg->user_gs),
                         .offset = (uint64_t)at.offset & ~UINT64_C(7)};
    return name->is_per_cpu || term_is_constant(at.where->base);
}

const named_word *word_set_find(word_set words, const named_word *name)
{
    EACH(each, words) {
        if (each->is_per_cpu == name->is_per_cpu && each->offset == name->offset)
            return each;
    }
    return NULL;
}

static bool is_access(const event *each)
{
    return each->kind == EVENT_LOAD || each->kind == EVENT_STORE;
}

static GHashTable *pointers_used(segment *seg)
{
    GHashTable *used = arena_table(seg->pool, NULL, NULL);
    SEGMENT_EACH(each, seg) {
        term base = is_access(each) ? place_of(seg->space, each->value[0]).where->base : NULL;
        while (base && base->op == OP_AND)
            base = base->operand[0];
        if (base)
            g_hash_table_add(used, (void *)base);
    }
    return used;
}

term footprint_outlasts(segment *seg, const event *store, const named_word *name, term matters)
{
    term lasts = term_and(store->path, matters);
    term leaves = segment_truth(seg, false);
    for (const event *each = store + 1;
         each < seg->explored.log.at + seg->explored.log.count && !term_is_false(lasts); each++) {
        named_word other;
        if (each->kind == EVENT_STORE && each->value[1]->width == 64 &&
            footprint_name(seg, place_of(seg->space, each->value[0]), &other) &&
            other.is_per_cpu == name->is_per_cpu && other.offset == name->offset)
            lasts = term_and(lasts, term_not(each->path));
        if (event_ends(each, END_EXIT) || event_ends(each, END_AT_CUT))
            leaves = term_or(leaves, store->in_loop ? lasts : term_and(lasts, each->path));
    }
    return leaves;
}

static void add_slots(arena *pool, footprint *found, const segment *seg, const state *now)
{
    for (int64_t offset = 0; now->layout->in_block && offset < (int64_t)now->layout->size; offset += 8) {
        named_word name;
        if (footprint_name(seg, place_of(seg->space, layout_address(now, offset)), &name) &&
            !word_set_find(found->slots, &name)) {
            name.by = seg->entry->address;
            list_add(pool, &found->slots, name);
        }
    }
}

static void add_changes(arena *pool, footprint *found, segment *seg)
{
    term returns = segment_truth(seg, false);
    EACH(paths, seg->exits)
        returns = term_or(returns, paths->taken);
    SEGMENT_EACH(each, seg) {
        named_word name;
        if (each->kind == EVENT_STORE && footprint_name(seg, place_of(seg->space, each->value[0]), &name) &&
            !word_set_find(found->changed, &name) && !term_is_false(term_and(each->path, returns))) {
            name.by = each->at->address;
            list_add(pool, &found->changed, name);
        }
    }
}

void footprint_add(arena *pool, footprint *found, segment *seg)
{
    if (seg->entry->from_kernel) {
        add_changes(pool, found, seg);
        return;
    }
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, NOTE_HANDOVER) && each->snapshot->layout)
            add_slots(pool, found, seg, each->snapshot);
    }
    GHashTable *used = pointers_used(seg);
    SEGMENT_EACH(each, seg) {
        const place at = is_access(each) ? place_of(seg->space, each->value[0]) : (place){0};
        named_word name;
        if (!at.where || !footprint_name(seg, at, &name))
            continue;
        name.by = each->at->address;
        if (each->kind == EVENT_LOAD && g_hash_table_contains(used, each->value[1]) &&
            each->value[1] == home_initial_word(seg->space, at))
            list_add(pool, &found->trusted, name);
        if (each->kind == EVENT_STORE && !word_set_find(found->spoilt, &name) &&
            !term_is_false(footprint_outlasts(
                seg, each, &name,
                taint_when(seg->space->sources, each->value[1], segment_doubtful_taints(seg)))))
            list_add(pool, &found->spoilt, name);
    }
}
