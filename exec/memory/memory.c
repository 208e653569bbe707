#include "exec/memory/memory.h"

#include <string.h>

/* An address that is a choice among pointers is followed down to this depth; deeper, the choice is one base.
 */
enum { CHOICE_DEPTH = 6 };

/* The index of the word's cell, or of where it would go. */
static unsigned find(const state *now, place at, bool *found)
{
    const cell key = {at, NULL};
    unsigned low = 0, high = now->cell_count;
    while (low < high) {
        const unsigned middle = (low + high) / 2;
        if (cell_order(&now->cells[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *found = low < now->cell_count && cell_order(&now->cells[low], &key) == 0;
    return low;
}

static void set_word(address_space *space, state *now, place at, term value)
{
    bool found;
    const unsigned index = find(now, at, &found);
    state_own_cells(space, now);
    if (!found) {
        memmove(&now->cells[index + 1], &now->cells[index], (now->cell_count - index) * sizeof(cell));
        now->cell_count++;
    }
    now->cells[index] = (cell){at, value};
}

static term read_word(address_space *space, state *now, place at)
{
    bool found;
    const unsigned index = find(now, at, &found);
    if (found)
        return now->cells[index].value;
    term value = space_unread_word(space, at, now->epoch);
    set_word(space, now, at, value);
    return value;
}

static bool is_stack(const state *now, const region *where)
{
    for (unsigned i = 0; i < now->stack_count; i++) {
        if (now->stacks[i].pointer.where == where)
            return true;
    }
    return false;
}

/* An index has usually been tested, and its store would otherwise put every word in doubt. */
static term user_control_on_path(const address_space *space, const state *now, const region *where)
{
    const bool is_tamed = !term_is_constant(where->user_controlled) && space->prover &&
                          solver_decide(space->prover, term_and(now->path, where->user_controlled), NULL) ==
                              ANSWER_UNSATISFIABLE;
    return is_tamed ? term_truth(space->store, false) : where->user_controlled;
}

static void write_word(address_space *space, state *now, place at, term value)
{
    set_word(space, now, at, value);
    if (!is_stack(now, at.where))
        space_note_store(space, at, value);
    const region *last = NULL;
    term may_meet = NULL, user_controlled = user_control_on_path(space, now, at.where);
    for (unsigned i = 0; i < now->cell_count; i++) {
        cell *other = &now->cells[i];
        if (other->at.where != last) {
            last = other->at.where;
            may_meet = last == at.where                  ? term_truth(space->store, false)
                       : regions_related(last, at.where) ? term_truth(space->store, true)
                                                         : term_or(user_controlled, last->user_controlled);
        }
        term overlap = term_is_false(may_meet) ? may_meet : term_and(may_meet, places_overlap(at, other->at));
        if (!term_is_false(overlap))
            other->value = term_ite(overlap, space_unknown_word(space, other->at), other->value);
    }
}

/* A constant table is read only once it is known which of its entries matter: see
 * exec/symbolic/destination.c. */
static term load_constant(address_space *space, place at, unsigned size)
{
    const image_section *section =
        at.where->in_image ? image_section_at(space->kernel, (uint64_t)at.offset) : NULL;
    if (!section || !section->constant)
        return NULL;
    if (!term_is_constant(at.where->base)) {
        term entry = term_variable(space->store, size * 8, "table", TAINT_KERNEL);
        g_hash_table_insert(space->tables, (void *)entry, (void *)place_address(at));
        return entry;
    }
    size_t available = 0;
    const uint8_t *bytes = image_bytes(space->kernel, (uint64_t)at.offset, &available);
    uint64_t value = 0;
    if (!bytes || available < size)
        return NULL;
    memcpy(&value, bytes, size);
    /* Small kernels keep variables among their code, whatever its section's flags say. */
    return value || !section->executable ? term_constant(space->store, size * 8, value) : NULL;
}

bool memory_is_constant(address_space *space, term address, unsigned size)
{
    return load_constant(space, place_of(space, address), size);
}

static place advance(place at, int64_t bytes)
{
    return (place){at.where, (int64_t)((uint64_t)at.offset + (uint64_t)bytes)};
}

static term load_at(address_space *space, state *now, place at, unsigned size)
{
    const unsigned skip = (unsigned)(at.offset & 7), here = MIN(size, 8 - skip);
    term low = term_extract(read_word(space, now, advance(at, -(int64_t)skip)), skip * 8, here * 8);
    return here == size ? low : term_concat(load_at(space, now, advance(at, here), size - here), low);
}

static void store_at(address_space *space, state *now, place at, term value)
{
    const unsigned skip = (unsigned)(at.offset & 7) * 8, here = MIN(value->width, 64 - skip);
    const place word = advance(at, -(at.offset & 7));
    term merged = term_extract(value, 0, here);
    if (skip)
        merged = term_concat(merged, term_extract(read_word(space, now, word), 0, skip));
    if (skip + here < 64)
        merged =
            term_concat(term_extract(read_word(space, now, word), skip + here, 64 - skip - here), merged);
    write_word(space, now, word, merged);
    if (here < value->width)
        store_at(space, now, advance(word, 8), term_extract(value, here, value->width - here));
}

static term arm_address(place at, unsigned arm)
{
    return term_with(OP_ADD, at.where->base->operand[arm], (uint64_t)at.offset);
}

static term load_choice(address_space *space, state *now, term address, unsigned size, term path,
                        unsigned depth)
{
    const place at = place_of(space, address);
    if (at.where->base->op != OP_ITE || depth == 0) {
        term constant = load_constant(space, at, size);
        return constant ? constant : load_at(space, now, at, size);
    }
    term choice = at.where->base->operand[0];
    term first = term_and(path, choice), second = term_and(path, term_not(choice));
    if (term_is_false(first) || term_is_false(second))
        return load_choice(space, now, arm_address(at, term_is_false(first) ? 2 : 1), size, path, depth);
    term then = load_choice(space, now, arm_address(at, 1), size, first, depth - 1);
    return term_ite(choice, then, load_choice(space, now, arm_address(at, 2), size, second, depth - 1));
}

term memory_load(address_space *space, state *now, term address, unsigned size)
{
    return load_choice(space, now, address, size, now->path, CHOICE_DEPTH);
}

static void store_choice(address_space *space, state *now, term address, term value, term path,
                         unsigned depth)
{
    const place at = place_of(space, address);
    if (term_is_false(path))
        return;
    if (at.where->base->op == OP_ITE && depth > 0) {
        term choice = at.where->base->operand[0];
        store_choice(space, now, arm_address(at, 1), value, term_and(path, choice), depth - 1);
        store_choice(space, now, arm_address(at, 2), value, term_and(path, term_not(choice)), depth - 1);
        return;
    }
    if (path != now->path)
        value = term_ite(term_given(path, now->path), value, load_at(space, now, at, value->width / 8));
    store_at(space, now, at, value);
}

void memory_store(address_space *space, state *now, term address, term value)
{
    store_choice(space, now, address, value, now->path, CHOICE_DEPTH);
}

void memory_identify(address_space *space, state *now, term a, term b)
{
    const place pointer = now->stacks[now->stack_count - 1].pointer;
    const bool a_is_on_stack = place_of(space, a).where == pointer.where;
    const place known = place_of(space, a_is_on_stack ? a : b),
                other = place_of(space, a_is_on_stack ? b : a);
    const int64_t shift = (int64_t)((uint64_t)other.offset - (uint64_t)known.offset);
    if (known.where != pointer.where || regions_related(known.where, other.where) || shift % 8)
        return;
    const state *before = state_copy(space, now);
    for (const cell *each = before->cells; each < before->cells + before->cell_count; each++) {
        if (each->at.where == known.where && each->at.offset >= known.offset)
            set_word(space, now, advance((place){other.where, each->at.offset}, shift), each->value);
    }
}

void memory_stabilise(address_space *space, state *now, term address)
{
    const place at = place_of(space, address), word = advance(at, -(at.offset & 7));
    read_word(space, now, word);
    g_array_append_val(space->stable, word);
}

static bool covers(place start, int64_t end, place word)
{
    return word.where == start.where && word.offset >= start.offset && word.offset < end;
}

static bool survives(const address_space *space, const state *now, place word)
{
    for (unsigned i = 0; i < now->stack_count; i++) {
        if (covers(now->stacks[i].pointer, now->stacks[i].top, word))
            return true;
    }
    for (guint i = 0; i < space->stable->len; i++) {
        const place stable = g_array_index(space->stable, place, i);
        if (stable.where == word.where && stable.offset == word.offset)
            return true;
    }
    return false;
}

/* Interrupts and callees write below RSP, even into a frame that has been popped. */
static bool below_stack(const state *now, place word)
{
    const place pointer = now->stacks[now->stack_count - 1].pointer;
    return covers(advance(pointer, -LARGEST_FRAME), pointer.offset, word);
}

void memory_havoc(address_space *space, state *now, term kept, uint64_t kept_size)
{
    const place start = kept ? place_of(space, kept) : (place){0};
    const int64_t end = advance(start, (int64_t)kept_size).offset;
    unsigned count = 0;
    for (unsigned i = 0; i < now->cell_count; i++) {
        const cell each = now->cells[i];
        if (!survives(space, now, each.at) && (!covers(start, end, each.at) || below_stack(now, each.at)))
            state_own_cells(space, now);
        else if (count++ != i)
            now->cells[count - 1] = each;
    }
    if (count < now->cell_count)
        now->epoch = ++space->epochs;
    now->cell_count = count;
}

/* A stack that is switched to holds what has already been copied onto it. */
static int64_t top_of_new_stack(const state *now, place pointer)
{
    bool found = !pointer.where->in_image && !(pointer.where->base->tags & TAINT_MACHINE);
    while (found) {
        find(now, pointer, &found);
        pointer = advance(pointer, found ? 8 : 0);
    }
    return pointer.offset;
}

bool memory_follow_stack(address_space *space, state *now, bool nested)
{
    const place pointer = place_of(space, now->word[FIELD_RSP]);
    for (unsigned i = now->stack_count; i-- > 0;) {
        stack *known = &now->stacks[i];
        const uint64_t moved = (uint64_t)pointer.offset - (uint64_t)known->pointer.offset;
        if (known->pointer.where == pointer.where &&
            (nested || moved + LARGEST_FRAME <= UINT64_C(2) * LARGEST_FRAME)) {
            *known = (stack){pointer, MAX(known->top, pointer.offset)};
            now->stack_count = i + 1;
            return true;
        }
    }
    /* Aligning RSP, or lowering it by a variable amount, leaves the old stack in use. */
    const place old = now->stack_count ? now->stacks[now->stack_count - 1].pointer : pointer;
    const bool related = old.where != pointer.where && regions_related(old.where, pointer.where);
    if (related ? !place_at_most(pointer, old) : !nested)
        now->stack_count = 0;
    if (now->stack_count == STACK_LIMIT)
        return false;
    now->stacks[now->stack_count++] = (stack){pointer, top_of_new_stack(now, pointer)};
    return true;
}
