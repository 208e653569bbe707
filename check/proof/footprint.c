#include "check/proof/footprint.h"

#include "check/segment/frame_layout.h"
#include "exec/memory/home.h"

enum { ADDEND_CHOICES = 8 };

/* A gate may load the kernel's GS base from memory, where it cannot tell whose base it has found. */
static bool is_per_cpu_base(const segment *seg, term base)
{
    return base == (seg->swaps_gs ? seg->kernel_gs : seg->user_gs) ||
           (seg->entry->interrupts && base->tags == TAINT_KERNEL &&
            list_has(seg->space->segment_bases, base));
}

bool footprint_name(const segment *seg, place at, named_word *name)
{
    *name = (named_word){.is_per_cpu = is_per_cpu_base(seg, at.where->base),
                         .offset = (uint64_t)at.offset & ~UINT64_C(7),
                         .first = (uint64_t)at.offset,
                         .bytes = 8};
    return name->is_per_cpu || term_is_constant(at.where->base);
}

bool footprint_reach(const segment *seg, const access_arm *access, named_word *name)
{
    const region *where = access->at.where;
    const bool is_exact = footprint_name(seg, access->at, name);
    name->bytes = access->value->width / 8;
    name->by = access->access->at->address;
    if (is_exact)
        return true;
    term index = list_has(where->roots, segment_word(seg, 0)) ? where->base : NULL;
    EACH(root, where->roots) {
        if (is_per_cpu_base(seg, *root) && !(name->is_per_cpu && index->zeros >> 63)) {
            name->is_per_cpu = true;
            index = term_binary(OP_SUB, where->base, *root);
        }
    }
    if (!index)
        return false;
    const bool is_bounded = index->zeros >> 63;
    name->is_unsure = true;
    name->first += is_bounded ? index->ones : 0;
    name->bytes = is_bounded ? name->bytes + ~index->zeros - index->ones : ANY_BYTES;
    return true;
}

bool named_words_meet(const named_word *a, const named_word *b)
{
    return a->is_per_cpu == b->is_per_cpu &&
           (a->first - b->first < b->bytes || b->first - a->first < a->bytes);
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

/* `splits` is how many choices between addends may yet be taken apart, since those multiply. */
static void add_arms(segment *seg, arm_list *found, access_arm whole, unsigned splits)
{
    term picked = whole.at.where->base, rest = term_like(picked, (uint64_t)whole.at.offset);
    if (term_is_false(whole.path))
        return;
    if (picked->op == OP_ADD && splits) {
        const bool is_second = picked->operand[1]->op == OP_ITE;
        rest = term_binary(OP_ADD, picked->operand[!is_second], rest);
        picked = picked->operand[is_second];
        splits--;
    }
    if (picked->op != OP_ITE) {
        list_add(seg->pool, found, whole);
        return;
    }
    for (unsigned taken = 1; taken <= 2; taken++) {
        access_arm arm = whole;
        arm.path = term_and(whole.path, taken == 1 ? picked->operand[0] : term_not(picked->operand[0]));
        arm.at = place_of(seg->space, term_binary(OP_ADD, picked->operand[taken], rest));
        if (whole.value->op == OP_ITE && whole.value->operand[0] == picked->operand[0])
            arm.value = whole.value->operand[taken];
        add_arms(seg, found, arm, splits);
    }
}

arm_list footprint_arms(segment *seg, const event *access)
{
    arm_list found = {0};
    if (is_access(access))
        add_arms(seg, &found,
                 (access_arm){access, access->path, access->value[1], place_of(seg->space, access->value[0])},
                 ADDEND_CHOICES);
    return found;
}

arm_list footprint_accesses(segment *seg)
{
    arm_list all = {0};
    SEGMENT_EACH(each, seg) {
        if (is_access(each))
            add_arms(seg, &all,
                     (access_arm){each, each->path, each->value[1], place_of(seg->space, each->value[0])}, 0);
    }
    return all;
}

static GHashTable *pointers_used(segment *seg, arm_list accesses)
{
    GHashTable *used = arena_table(seg->pool, NULL, NULL);
    EACH(each, accesses) {
        term base = each->at.where->base;
        while (base->op == OP_AND)
            base = base->operand[0];
        g_hash_table_add(used, (void *)base);
    }
    return used;
}

static bool is_at(const segment *seg, place at, const named_word *name)
{
    named_word other;
    return footprint_name(seg, at, &other) && other.is_per_cpu == name->is_per_cpu &&
           other.offset == name->offset;
}

/* When the event stores a whole word there. */
static term replaces(segment *seg, const event *later, const named_word *name)
{
    term when = segment_truth(seg, false);
    if (later->kind != EVENT_STORE || later->value[1]->width != 64 || name->is_unsure)
        return when;
    const place at = place_of(seg->space, later->value[0]);
    if (at.where->base->op != OP_ITE)
        return is_at(seg, at, name) ? later->path : when;
    const arm_list arms = footprint_arms(seg, later);
    EACH(arm, arms)
        when = is_at(seg, arm->at, name) ? term_or(when, arm->path) : when;
    return when;
}

term footprint_outlasts(segment *seg, const access_arm *store, const named_word *name, term matters)
{
    term lasts = term_and(store->path, matters);
    term leaves = segment_truth(seg, false);
    for (const event *each = store->access + 1;
         each < seg->explored.log.at + seg->explored.log.count && !term_is_false(lasts); each++) {
        lasts = term_and(lasts, term_not(replaces(seg, each, name)));
        if (event_ends(each, END_EXIT) || event_ends(each, END_AT_CUT))
            leaves = term_or(leaves, store->access->in_loop ? lasts : term_and(lasts, each->path));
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

static void add_changes(arena *pool, footprint *found, segment *seg, arm_list accesses)
{
    term returns = segment_truth(seg, false);
    EACH(paths, seg->exits)
        returns = term_or(returns, paths->taken);
    EACH(each, accesses) {
        named_word name;
        if (each->access->kind == EVENT_STORE && footprint_name(seg, each->at, &name) &&
            !word_set_find(found->changed, &name) && term_may_meet(each->path, returns)) {
            name.by = each->access->at->address;
            list_add(pool, &found->changed, name);
        }
    }
}

/* Each word that a store at a small index may leave a value of the user's in. */
static void add_spoilt_by_index(arena *pool, footprint *found, segment *seg, const access_arm *store)
{
    named_word name;
    if (store->access->kind != EVENT_STORE || !footprint_reach(seg, store, &name) ||
        name.bytes > LARGEST_FRAME ||
        term_is_false(footprint_outlasts(
            seg, store, &name, taint_when(seg->space->sources, store->value, segment_users_taints(seg)))))
        return;
    for (uint64_t skipped = 0; skipped < name.bytes + (name.first & 7); skipped += 8) {
        name.offset = (name.first & ~UINT64_C(7)) + skipped;
        if (!word_set_find(found->spoilt, &name))
            list_add(pool, &found->spoilt, name);
    }
}

void footprint_add(arena *pool, footprint *found, segment *seg)
{
    const arm_list accesses = footprint_accesses(seg);
    if (seg->entry->from_kernel) {
        add_changes(pool, found, seg, accesses);
        return;
    }
    SEGMENT_EACH(each, seg) {
        if (event_is_note(each, NOTE_HANDOVER) && each->snapshot->layout)
            add_slots(pool, found, seg, each->snapshot);
    }
    const uint64_t tss = seg->target->tables.tss, top = tss + tss_stack_offset(entry_ist(seg->entry));
    if (tss && seg->entry->gate)
        list_add(pool, &found->trusted,
                 {.offset = top & ~UINT64_C(7), .first = top, .bytes = 8, .by = seg->entry->address});
    GHashTable *used = pointers_used(seg, accesses);
    EACH(each, accesses) {
        named_word name;
        if (!footprint_name(seg, each->at, &name)) {
            add_spoilt_by_index(pool, found, seg, each);
            continue;
        }
        name.by = each->access->at->address;
        if (each->access->kind == EVENT_LOAD && g_hash_table_contains(used, each->value) &&
            each->value == home_initial_word(seg->space, each->at))
            list_add(pool, &found->trusted, name);
        if (each->access->kind == EVENT_STORE && !word_set_find(found->spoilt, &name) &&
            !term_is_false(footprint_outlasts(
                seg, each, &name,
                taint_when(seg->space->sources, each->value, segment_doubtful_taints(seg)))))
            list_add(pool, &found->spoilt, name);
    }
}
