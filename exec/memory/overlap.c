#include "exec/memory/overlap.h"

#include "exec/memory/home.h"
#include "exec/memory/range.h"

/* A user's index or pointer has usually been tested, and its store would otherwise put every word in doubt.
 * Gives a way of steering it that the path rules out. */
static term ruled_out(const address_space *space, term path, place at)
{
    if (term_is_false(at.where->user_controlled))
        return at.where->user_controlled;
    const term ways[] = {at.where->user_controlled,
                         term_and(at.where->user_controlled, term_bit(place_address(at), 63))};
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && space->prover; i++) {
        if (!term_is_constant(ways[i]) &&
            solver_decide(space->prover, term_and(path, ways[i]), NULL) == ANSWER_UNSATISFIABLE)
            return ways[i];
    }
    return term_truth(space->store, false);
}

/* True if words at the two places are one word or lie apart. */
static bool are_in_step(place a, place b)
{
    return (a.offset & 7) == (b.offset & 7) &&
           (term_binary(OP_SUB, a.where->base, b.where->base)->zeros & 7) == 7;
}

/* When a load from `at` reaches the word, if that is on a stack and an index may lead there. */
static term reaches_on_stack(const state *now, place at, place word)
{
    const bool may_reach =
        word.where != at.where && regions_related(at.where, word.where) &&
        (state_is_stack_only(now, word.where) ||
         (state_has_on_stack(now, word) && places_apart_by(at, word, -LARGEST_FRAME, LARGEST_FRAME)));
    return may_reach ? places_overlap(at, 8, word) : term_truth(at.where->base->store, false);
}

/* A word with no cell may be another spelling of one on a stack, and must not lose that one's origins. Of a
 * kernel's value, it is enough to be related to it. */
static term or_stack_word(address_space *space, const state *now, place at, term unread)
{
    term found = unread, is_users = term_truth(space->store, false);
    for (const cell *each = now->cells; at.where->base->operand[0] && each < now->cells + now->cell_count;
         each++) {
        term reached = reaches_on_stack(now, at, each->at);
        if (term_is_false(reached))
            continue;
        if (!(taint_of(space->sources, each->value) & (TAINT_USER | TAINT_FRAME | TAINT_USER_GS))) {
            home_may_find(space, unread, each->value);
            continue;
        }
        is_users = term_or(is_users, reached);
        found = term_ite(
            reached,
            are_in_step(at, each->at) ? each->value : home_mixed_word(space, at, each->value, unread), found);
    }
    if (found != unread)
        space_rule_out(space, range_unwrapped_path(now), &is_users, 1);
    return term_is_false(is_users) ? unread : found;
}

/* What the user can steer a load to, the user may have filled. */
static term or_users_word(address_space *space, const state *now, place at, term unread)
{
    term steered = at.where->user_controlled;
    if (term_is_constant(steered) || ruled_out(space, now->path, at) == steered)
        return unread;
    return term_ite(steered, home_mixed_word(space, at, at.where->base, unread), unread);
}

term overlap_find(address_space *space, const state *now, place at, term unread)
{
    return or_users_word(space, now, at, or_stack_word(space, now, at, unread));
}

/* A per-CPU pointer that the kernel keeps in memory names an object that was allocated, and no stable word.
 */
static bool is_per_cpu_object(place at)
{
    term base = at.where->base;
    if (base->op != OP_ADD || !term_is_false(at.where->user_controlled))
        return false;
    const bool is_first = base->operand[0]->tags & TAINT_MACHINE;
    term pointer = base->operand[is_first];
    return base->operand[!is_first]->tags & TAINT_MACHINE && pointer->op == OP_VARIABLE &&
           pointer->tags == TAINT_KERNEL;
}

static term hits(address_space *space, place at, unsigned size, term impossible, place word)
{
    term may_meet = places_may_meet(space, at, word);
    if (term_is_true(term_implies(may_meet, impossible)) ||
        (is_per_cpu_object(at) && space_is_stable(space, word)))
        return term_truth(space->store, false);
    return term_and(may_meet, places_overlap(at, size, word));
}

/* True of a word in use on a stack or in the frame, and of a pointer that was computed from theirs. */
static bool is_near_miss(address_space *space, const state *now, place at, place word)
{
    const place start = now->frame_base ? place_of(space, now->frame_base) : (place){0};
    return (state_has_on_stack(now, word) ||
            place_lies_in(start, place_plus(start, LARGEST_FRAME).offset, word)) &&
           regions_related(at.where, word.where);
}

/* A stack's top that is loaded again is nearly always the same. Where it is not, the store may be anywhere.
 */
static term hits_by_reloaded_top(address_space *space, place at, unsigned size, place word)
{
    term differs = term_not(term_equal(at.where->base, word.where->base));
    if (!space->slacks.count || space->slacks.at[space->slacks.count - 1].when != differs)
        space_note_slack(space, differs,
                         "this goes wrong if a callee changes the word that the stack's top is loaded from; "
                         "if none does, name that word under [stable]");
    return term_or(differs, places_overlap((place){word.where, at.offset}, size, word));
}

/* A word that a store has hit. If that took the user's steering, it may hold anything. */
static term spoilt_by(address_space *space, place at, term stored, cell old)
{
    if (!regions_related(at.where, old.at.where))
        return home_unknown_word(space, old.at);
    return stored->width == 64 && are_in_step(at, old.at) ? stored
                                                          : home_mixed_word(space, old.at, stored, old.value);
}

/* The words of other regions that a store may hit are changed where it does. An index into a stack
 * is usually bounded by the path. That is not asked of XSAVE's many optional words at an aligned pointer, nor
 * of a pointer that plain widening has made up. */
static void spoil_aliases(address_space *space, state *now, place at, term stored, term when)
{
    const unsigned size = stored->width / 8;
    term impossible = ruled_out(space, term_and(now->path, when), at);
    g_autofree term *overlaps = g_new(term, now->cell_count);
    term never = term_truth(space->store, false);
    bool is_grave = false;
    for (unsigned i = 0; i < now->cell_count; i++) {
        const place word = now->cells[i].at;
        overlaps[i] =
            word.where == at.where ? never : term_and(when, hits(space, at, size, impossible, word));
        if (overlaps[i] == never || !is_near_miss(space, now, at, word))
            continue;
        if (home_is_reloaded(space, at.where, word.where))
            overlaps[i] = term_and(when, hits_by_reloaded_top(space, at, size, word));
        else
            is_grave = true;
    }
    const bool is_changing = space->loop.since && at.where->base->id >= space->loop.since;
    if (is_grave &&
        (is_changing ? space->loop.is_counted : term_is_true(when) || at.where->base->op != OP_AND))
        space_rule_out(space, range_unwrapped_path(now), overlaps, now->cell_count);
    for (unsigned i = 0; i < now->cell_count; i++) {
        cell *other = &now->cells[i];
        if (overlaps[i] == never)
            continue;
        space->strays += is_changing && is_near_miss(space, now, at, other->at);
        other->value = term_ite(overlaps[i], spoilt_by(space, at, stored, *other), other->value);
    }
}

static bool may_have_aliases(const state *now, const region *where)
{
    const region *last = where;
    for (const cell *each = now->cells; each < now->cells + now->cell_count; last = each++->at.where) {
        if (each->at.where != last && each->at.where != where && !regions_lie_apart(where, each->at.where))
            return true;
    }
    return false;
}

void overlap_spoil(address_space *space, state *now, place at, term stored, term when)
{
    if (may_have_aliases(now, at.where))
        spoil_aliases(space, now, at, stored, when);
}
