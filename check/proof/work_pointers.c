#include "check/proof/work_pointers.h"

#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"

static bool have_root(term_list roots, term_list wanted)
{
    EACH(root, roots) {
        if (list_has(wanted, *root))
            return true;
    }
    return false;
}

/* A pointer that is loaded from two words, as an unaligned one is, has no index in it. */
static bool is_indexed(place at)
{
    return at.where->base->operand[0] && at.where->base->op != OP_CONCAT;
}

static bool is_on_own_stack(const segment *seg, place at)
{
    const place top = place_of(seg->space, seg->initial->word[FIELD_RSP]);
    return regions_related(at.where, top.where) && place_at_most(place_plus(at, 1), top);
}

static bool is_callers_word(const segment *seg, place at)
{
    return list_has(at.where->roots, seg->stack) && !is_on_own_stack(seg, at) &&
           !layout_holds(seg, seg->initial, place_address(at), &(int64_t){0});
}

/* True if it may be the user's, or point at what an obligation speaks of. Code that takes it from memory for
 * any other value would not see that. */
static bool is_delicate(segment *seg, term value)
{
    const term_list roots = space_roots(seg->space, value);
    EACH(root, roots) {
        if (term_is_constant(*root) || *root == seg->stack ||
            (*root)->tags & (TAINT_USER | TAINT_FRAME | TAINT_MACHINE))
            return true;
    }
    EACH(word, seg->space->stable) {
        if (have_root(roots, word->where->roots))
            return true;
    }
    return seg->work_flags && have_root(roots, place_of(seg->space, seg->work_flags).where->roots);
}

static void add_roots(segment *seg, term_list *all, term value)
{
    const term_list roots = space_roots(seg->space, value);
    EACH(root, roots)
        list_include(seg->pool, all, *root);
}

bool work_pointers_are_own(arena *pool, segment *seg, work_sources *sources)
{
    term_list used = {0};
    const arm_list accesses = footprint_accesses(seg);
    EACH(each, accesses) {
        const bool leaves = each->access->kind == EVENT_STORE && !is_on_own_stack(seg, each->at);
        if (is_callers_word(seg, each->at) || (leaves && is_delicate(seg, each->value)))
            return false;
        add_roots(seg, &used, each->at.where->base);
        if (leaves)
            add_roots(seg, &used, each->value);
    }
    EACH(call, seg->summaries) {
        if (call->pointer)
            add_roots(seg, &used, call->pointer);
    }
    for (field each = 0; each < FIELD_RIP; each++) {
        if (each != FIELD_RSP && each != FIELD_RDI && list_has(used, seg->initial->word[each]))
            return false;
    }
    EACH(each, seg->space->homes) {
        if (!have_root(each->unknowns, used) || is_on_own_stack(seg, each->at))
            continue;
        if (is_indexed(each->at) && !each->at.where->in_image)
            return false;
        sources->has_array |= is_indexed(each->at);
        list_include(pool, &sources->offsets, (uint64_t)each->at.offset);
    }
    return true;
}

static bool may_be_source(place at, const work_sources *sources)
{
    return is_indexed(at) || (sources->has_array && at.where->in_image) ||
           list_has(sources->offsets, (uint64_t)at.offset);
}

/* The function takes nothing from its caller's stack. The word that this stack came from leads to the frame.
 */
bool work_pointers_planted(segment *seg, const state *now, const work_sources *sources)
{
    const term_list of_frame = place_of(seg->space, now->frame_base).where->roots;
    EACH(each, seg->space->homes) {
        if (!may_be_source(each->at, sources) || have_root(each->at.where->roots, of_frame))
            continue;
        if (have_root(each->unknowns, of_frame))
            return true;
        EACH(value, each->stored) {
            if (is_delicate(seg, *value) || have_root(space_roots(seg->space, *value), of_frame))
                return true;
        }
    }
    return false;
}

void work_pointers_watch_store(segment *seg, state *now, const event *store)
{
    if (!seg->left_by_work.count)
        return;
    event *logged = NULL;
    if (have_root(space_roots(seg->space, store->value[0]), seg->left_by_work) ||
        (!memory_is_on_stack(seg->space, now, store->value[0]) &&
         have_root(space_roots(seg->space, store->value[1]), seg->left_by_work)))
        logged = segment_note(seg, now, NOTE_BELIED, NULL);
    if (logged)
        logged->text = "this uses a register that the exit work need not keep, and its contract does not say "
                       "what that holds";
}
