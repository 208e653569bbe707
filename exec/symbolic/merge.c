/* Merging two states: each word becomes a choice between their values. */
#include "exec/memory/home.h"
#include "exec/memory/state.h"

/* A word of the merged state, with its two values. */
typedef struct {
    term *slot;
    term ours, theirs;
} pairing;

/* Two values, of which one holds a callee's word of the frame. */
typedef struct {
    term ours, theirs;
    term roots[2]; /* those, without masks */
} frame_pair;

static bool is_masked(term value)
{
    return (value->op == OP_AND || value->op == OP_OR) && term_is_constant(value->operand[1]);
}

static term unmasked(term value)
{
    return is_masked(value) ? unmasked(value->operand[0]) : value;
}

/* True of a word that a callee left in the frame, if no term holds its variable but the masks on it. */
static bool is_unexamined(term value)
{
    if (value->uses || !(value->tags & TAINT_FRAME))
        return false;
    while (is_masked(value) && value->operand[0]->uses == 1)
        value = value->operand[0];
    return value->op == OP_VARIABLE;
}

/* Two such words are both simply "anything", so one can stand for the other, if their variables occur
 * nowhere but in this very pair. This keeps the frame a set of plain variables however many calls may have
 * been the last. */
static bool interchangeable(term ours, term theirs, const frame_pair *all, unsigned count)
{
    if (ours->tags != theirs->tags || ours->zeros != theirs->zeros || ours->ones != theirs->ones ||
        !is_unexamined(ours) || !is_unexamined(theirs))
        return false;
    term kept = unmasked(ours), dropped = unmasked(theirs);
    for (const frame_pair *other = all; other < all + count; other++) {
        term left = other->roots[0], right = other->roots[1];
        if ((left == kept || left == dropped || right == kept || right == dropped) &&
            (other->ours != ours || other->theirs != theirs))
            return false;
    }
    return true;
}

static unsigned pair_memory(address_space *space, state *into, const state *other, pairing *pairs)
{
    const cell *ours = into->cells, *our_end = ours + into->cell_count;
    const cell *theirs = other->cells, *their_end = theirs + other->cell_count;
    unsigned count = 0;
    for (const cell *a = ours, *b = theirs; a < our_end || b < their_end; count++) {
        const int order = a == our_end ? 1 : b == their_end ? -1 : cell_order(a, b);
        a += order <= 0;
        b += order >= 0;
    }
    into->cells = ARENA_NEW(space->pool, cell, count);
    into->capacity = into->cell_count = count;
    for (unsigned i = 0; i < count; i++) {
        const int order = ours == our_end ? 1 : theirs == their_end ? -1 : cell_order(ours, theirs);
        const place at = into->cells[i].at = order <= 0 ? ours->at : theirs->at;
        pairs[i].slot = &into->cells[i].value;
        pairs[i].ours = order <= 0 ? ours++->value : home_unread_word(space, at, into->epoch);
        pairs[i].theirs = order >= 0 ? theirs++->value : home_unread_word(space, at, other->epoch);
    }
    return count;
}

void state_merge(address_space *space, state *into, const state *other)
{
    g_assert(states_alike(into, other));
    g_autofree pairing *pairs = g_new(pairing, STATE_WORDS + into->cell_count + other->cell_count);
    unsigned count = pair_memory(space, into, other, pairs);
    for (unsigned i = 0; i < STATE_WORDS && into->word[i]; i++)
        pairs[count++] = (pairing){&into->word[i], into->word[i], other->word[i]};
    if (into->epoch != other->epoch)
        into->epoch = ++space->epochs;
    into->path = term_or(into->path, other->path);

    g_autofree frame_pair *of_frame = g_new(frame_pair, count);
    unsigned frame_count = 0;
    for (const pairing *pair = pairs; pair < pairs + count; pair++) {
        if ((pair->ours->tags | pair->theirs->tags) & TAINT_FRAME)
            of_frame[frame_count++] =
                (frame_pair){pair->ours, pair->theirs, {unmasked(pair->ours), unmasked(pair->theirs)}};
    }
    term in_other = NULL;
    for (const pairing *pair = pairs; pair < pairs + count; pair++) {
        if (pair->ours == pair->theirs) {
            *pair->slot = pair->ours;
        } else if (interchangeable(pair->ours, pair->theirs, of_frame, frame_count)) {
            list_add(space->pool, &space->renamings,
                     {other->path, unmasked(pair->theirs), unmasked(pair->ours)});
            *pair->slot = pair->ours;
        } else {
            in_other = in_other ? in_other : term_given(other->path, into->path);
            *pair->slot = term_ite(in_other, pair->theirs, pair->ours);
        }
    }
}
