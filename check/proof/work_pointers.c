#include "check/proof/work_pointers.h"

#include "check/segment/frame_layout.h"
#include "exec/memory/memory.h"
#include "smt/term/rewrite.h"

/* A pointer that is loaded from two words, as an unaligned one is, has no index in it. */
static bool is_indexed(place at)
{
    return at.where->base->operand[0] && (at.where->base->op != OP_CONCAT || at.where->base->zeros);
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
        if (roots_meet(roots, word->where->roots))
            return true;
    }
    return seg->work_flags && roots_meet(roots, place_of(seg->space, seg->work_flags).where->roots);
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
        if (is_callers_word(seg, each->at) ||
            (leaves && (is_indexed(each->at) || is_delicate(seg, each->value))))
            return false;
        add_roots(seg, &used, each->at.where->base);
        if (!leaves)
            continue;
        add_roots(seg, &used, each->value);
        list_include(pool, &sources->written, (uint64_t)each->at.offset);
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
        if (!roots_meet(each->unknowns, used) || is_on_own_stack(seg, each->at))
            continue;
        if (is_indexed(each->at) && !each->at.where->in_image)
            return false;
        sources->has_array |= is_indexed(each->at);
        list_include(pool, &sources->offsets, (uint64_t)each->at.offset);
    }
    return true;
}

/* A run to a cut point can afford to tell no words apart. */
static bool may_be_source(const segment *seg, place at, const work_sources *sources)
{
    return seg->advice.cut || is_indexed(at) || (sources->has_array && at.where->in_image) ||
           list_has(sources->offsets, (uint64_t)at.offset);
}

static bool holds_delicate(segment *seg, const home *word, term_list leading)
{
    EACH(value, word->stored) {
        if (is_delicate(seg, *value) || roots_meet(space_roots(seg->space, *value), leading))
            return true;
    }
    return false;
}

/* The function takes nothing from its caller's stack, and the word that this stack came from leads to the
 * frame. A pointer to where something delicate lies is delicate too. */
bool work_pointers_planted(segment *seg, const state *now, const work_sources *sources)
{
    const term_list of_frame = place_of(seg->space, now->frame_base).where->roots;
    term_list leading = {0};
    add_roots(seg, &leading, now->frame_base);
    for (unsigned known = G_MAXUINT; known != leading.count;) {
        known = leading.count;
        EACH(each, seg->space->homes) {
            if (roots_meet(each->at.where->roots, of_frame))
                continue;
            if (roots_meet(each->unknowns, of_frame) && list_has(sources->offsets, (uint64_t)each->at.offset))
                return true;
            if (!holds_delicate(seg, each, leading))
                continue;
            if (may_be_source(seg, each->at, sources))
                return true;
            add_roots(seg, &leading, each->at.where->base);
        }
    }
    return false;
}

static bool is_left_by_work(segment *seg, term value)
{
    return roots_meet(space_roots(seg->space, value), seg->left_by_work);
}

static void note_use(segment *seg, const state *now)
{
    EACH(call, seg->contract_calls) {
        event *logged = segment_note(seg, now, NOTE_BELIED, call->path);
        if (logged)
            logged->text =
                "this uses what the exit work has left behind, and its contract does not say what that is";
    }
}

static bool may_have_written(segment *seg, const state *now, const contract_call *call, place at)
{
    bool is_written = regions_related(at.where, place_of(seg->space, now->word[FIELD_RSP]).where);
    EACH(offset, call->written)
        is_written = is_written || *offset - (uint64_t)at.offset + 7 < 15 || is_indexed(at);
    return is_written && term_may_meet(now->path, call->path);
}

static bool may_hold_leftover(segment *seg, const state *now, term address)
{
    const place at = place_of(seg->space, address);
    if (is_left_by_work(seg, address))
        return true;
    if (state_has_on_stack(now, at) || space_is_stable(seg->space, at) ||
        layout_holds(seg, now, address, &(int64_t){0}))
        return false;
    EACH(call, seg->contract_calls) {
        if (may_have_written(seg, now, call, at))
            return true;
    }
    return false;
}

void work_pointers_watch_access(segment *seg, state *now, const event *access)
{
    if (!seg->contract_calls.count)
        return;
    term address = access->value[0], value = access->value[1];
    if (access->kind == EVENT_STORE) {
        /* The next entry may trust such a word. */
        const bool is_kept = footprint_name(seg, place_of(seg->space, address), &(named_word){0}) &&
                             !memory_is_on_stack(seg->space, now, address);
        if (is_left_by_work(seg, address) || (is_kept && is_left_by_work(seg, value)))
            note_use(seg, now);
        return;
    }
    const term_list loaded = may_hold_leftover(seg, now, address) ? term_variables(value) : (term_list){0};
    EACH(each, loaded) {
        if ((*each)->width == 64 && (*each)->id > seg->left_by_work.at[0]->id)
            list_include(seg->pool, &seg->left_by_work, *each);
    }
}

void work_pointers_watch_call(segment *seg, state *now, const call_site *call)
{
    if (call->pointer && seg->contract_calls.count && is_left_by_work(seg, call->pointer))
        note_use(seg, now);
}
