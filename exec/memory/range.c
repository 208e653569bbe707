#include "exec/memory/range.h"

#include "exec/memory/home.h"
#include "smt/term/rewrite.h"

enum { MOST_ELEMENTS = 512, STACK_MARGIN = 1 << 16 };

static const char NOT_KEPT[] =
    "this goes wrong only if a string instruction with a long or moving range wrote "
    "other values than it should, and those values are not followed";

term range_unwrapped_path(const state *now)
{
    const place pointer = now->stacks[now->stack_count - 1].pointer;
    if (pointer.where->in_image || !term_is_false(pointer.where->user_controlled))
        return now->path;
    term raised = term_with(OP_ADD, place_address(pointer), STACK_MARGIN);
    return term_and(now->path, term_below(term_like(raised, UINT64_C(2) * STACK_MARGIN), raised));
}

static bool is_at_most(const address_space *space, const state *now, term count, uint64_t most)
{
    term exceeds = term_and(now->path, term_below(term_like(count, most), count));
    return term_is_false(exceeds) ||
           (space->prover && solver_decide(space->prover, exceeds, NULL) == ANSWER_UNSATISFIABLE);
}

static bool share_variable(term a, term b)
{
    const term_list ours = term_variables(a), theirs = term_variables(b);
    EACH(variable, ours) {
        if (list_has(theirs, *variable))
            return true;
    }
    return false;
}

uint64_t range_most(const address_space *space, const state *now, term count, uint64_t limit)
{
    uint64_t least = 0, most = MIN(~count->zeros, limit);
    if (!is_at_most(space, now, count, most))
        return UINT64_MAX;
    while (least < most) {
        const uint64_t middle = (least + most) / 2;
        if (is_at_most(space, now, count, middle))
            most = middle;
        else
            least = middle + 1;
    }
    return most;
}

/* Elements at constant offsets get cells, which keep their values. That gains nothing if the start is the
 * user's choice, or moves with the count, as when a stack is erased up to the frame. */
uint64_t range_bound(address_space *space, const state *now, term count, term address)
{
    if (share_variable(count, address) || !term_is_false(place_of(space, address).where->user_controlled))
        return UINT64_MAX;
    return range_most(space, now, count, MOST_ELEMENTS);
}

bool range_may_spoil(address_space *space, const string_range *range)
{
    const region *where = place_of(space, range->start).where;
    const bool is_named = where->in_image || taint_of(space->sources, where->base) & TAINT_MACHINE;
    return is_named && (!range->fill || taint_of(space->sources, range->fill) & (TAINT_USER | TAINT_FRAME));
}

static written_range range_at(address_space *space, term path, term start, term bytes)
{
    const place first = place_of(space, start);
    term last = term_with(OP_SUB, term_binary(OP_ADD, place_address(first), bytes), 1);
    return (written_range){term_and(path, term_not(term_is(bytes, 0))), bytes, first, place_of(space, last)};
}

static term distance_into(const written_range *range, place at)
{
    return term_binary(OP_SUB, place_address(at), place_address(range->first));
}

/* Either end may be the one that the user has steered. */
static term reaches(address_space *space, const written_range *range, place word)
{
    term may_meet = word.where == range->first.where ? term_truth(space->store, true)
                                                     : term_or(places_may_meet(space, range->first, word),
                                                               places_may_meet(space, range->last, word));
    if (term_is_false(may_meet))
        return may_meet;
    term overlaps = term_below(distance_into(range, place_plus(word, 7)), term_with(OP_ADD, range->bytes, 7));
    return term_and(term_and(may_meet, overlaps), term_not(term_is(range->bytes, 0)));
}

/* Of a word that the range reaches. If it is filled only in part, its value is free. */
static term filled(address_space *space, const written_range *to, const string_range *range, cell old)
{
    const taint origins = taint_of(space->sources, old.value) | taint_of(space->sources, range->fill);
    term mixed = term_variable(space->store, 64, "mixed", origins);
    space_inherit(space, mixed, old.value);
    space_inherit(space, mixed, range->fill);
    term first = distance_into(to, old.at), last = distance_into(to, place_plus(old.at, 7));
    term is_whole = term_and(term_below(first, to->bytes), term_below(last, to->bytes));
    return term_ite(term_and(is_whole, term_is(term_with(OP_AND, first, range->size - 1), 0)), range->fill,
                    mixed);
}

/* A pointer that is copied can be loaded from the copy. */
static void note_contents(address_space *space, const state *now, const string_range *range, place to)
{
    if (range->fill) {
        home_note_store(space, to, range->fill);
        return;
    }
    const written_range from = range_at(space, now->path, range->source, range->bytes);
    for (const cell *each = now->cells; each < now->cells + now->cell_count; each++) {
        if (!term_is_false(reaches(space, &from, each->at)))
            home_note_store(space, to, each->value);
    }
}

void range_store(address_space *space, state *now, const string_range *range, term inside)
{
    const written_range to = range_at(space, now->path, range->start, range->bytes);
    note_contents(space, now, range, to.first);
    note_contents(space, now, range, place_of(space, inside));
    g_autofree term *reached = g_new(term, now->cell_count);
    for (unsigned i = 0; i < now->cell_count; i++)
        reached[i] = reaches(space, &to, now->cells[i].at);
    space_rule_out(space, range_unwrapped_path(now), reached, now->cell_count);
    state_own_cells(space, now);
    for (unsigned i = 0; i < now->cell_count; i++) {
        cell *each = &now->cells[i];
        if (term_is_false(reached[i]))
            continue;
        /* As with any store, a word that is hit only by the user's steering may hold anything. */
        const bool is_aimed = regions_related(to.first.where, each->at.where);
        term value =
            is_aimed && range->fill ? filled(space, &to, range, *each) : home_unknown_word(space, each->at);
        each->value = term_ite(reached[i], value, each->value);
        if (is_aimed && !range->fill)
            space_note_slack(space, term_and(to.path, reached[i]), NOT_KEPT);
    }
    now->epoch = ++space->epochs;
    list_add(space->pool, &space->ranges, to);
}

void range_note_read(address_space *space, const state *now, place word)
{
    EACH(range, space->ranges)
        space_note_slack(space, term_and(term_and(now->path, range->path), reaches(space, range, word)),
                         NOT_KEPT);
}
