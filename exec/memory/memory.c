#include "exec/memory/memory.h"

#include "exec/memory/home.h"
#include "exec/memory/overlap.h"
#include "exec/memory/range.h"
#include "smt/term/rewrite.h"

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
    g_assert(at.offset % 8 == 0 && value->width == 64); /* so the cells of one region never overlap */
    bool found;
    const unsigned index = find(now, at, &found);
    state_own_cells(space, now);
    if (!found) {
        memmove(&now->cells[index + 1], &now->cells[index], (now->cell_count - index) * sizeof(cell));
        now->cell_count++;
    }
    now->cells[index] = (cell){at, value};
}

bool memory_is_on_stack(address_space *space, const state *now, term address)
{
    return state_has_on_stack(now, place_of(space, address));
}

static term read_word(address_space *space, state *now, place at)
{
    bool found;
    const unsigned index = find(now, at, &found);
    if (found)
        return now->cells[index].value;
    term value = overlap_find(space, now, at, home_unread_word(space, at, now->epoch));
    range_note_read(space, now, at);
    set_word(space, now, at, value);
    return value;
}

/* Some bits of a word. Those of an address are the kernel's, although they no longer look it. */
static term piece_of(address_space *space, term word, unsigned low, unsigned width)
{
    term piece = term_extract(word, low, width);
    const bool is_lost =
        term_is_constant(word) && taint_of(space->sources, word) && !taint_of(space->sources, piece);
    return is_lost ? taint_pair(piece, term_extract(taint_slide(space->sources, word), low, width)) : piece;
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
    const bool is_variable =
        (section->executable && !value) || store_index_find(space->image_stores, (uint64_t)at.offset, size);
    if (is_variable)
        return NULL;
    const unsigned skip = (unsigned)(at.offset & 7), here = MIN(size, 8 - skip);
    term whole = here < 8 ? load_constant(space, place_plus(at, -(int64_t)skip), 8) : NULL;
    term own = term_constant(space->store, size * 8, value);
    if (!whole || !taint_of(space->sources, whole) || taint_of(space->sources, own))
        return own;
    term low = piece_of(space, whole, skip * 8, here * 8);
    return here == size ? low : term_concat(term_extract(own, here * 8, (size - here) * 8), low);
}

bool memory_is_constant(address_space *space, term address, unsigned size)
{
    return load_constant(space, place_of(space, address), size);
}

static term load_at(address_space *space, state *now, place at, unsigned size)
{
    const unsigned skip = (unsigned)(at.offset & 7), here = MIN(size, 8 - skip);
    term low = piece_of(space, read_word(space, now, place_plus(at, -(int64_t)skip)), skip * 8, here * 8);
    return here == size ? low : term_concat(load_at(space, now, place_plus(at, here), size - here), low);
}

/* Unless `when` holds, the value is the one that is there already. */
static void store_at(address_space *space, state *now, place at, term value, term when)
{
    const unsigned skip = (unsigned)(at.offset & 7) * 8, here = MIN(value->width, 64 - skip);
    const place word = place_plus(at, -(at.offset & 7));
    term merged = term_extract(value, 0, here);
    if (skip)
        merged = term_concat(merged, piece_of(space, read_word(space, now, word), 0, skip));
    if (skip + here < 64)
        merged =
            term_concat(piece_of(space, read_word(space, now, word), skip + here, 64 - skip - here), merged);
    set_word(space, now, word, merged);
    if (!state_is_stack_only(now, word.where) && !state_has_on_stack(now, word))
        home_note_store(space, word, merged);
    overlap_spoil(space, now, at, term_extract(value, 0, here), when);
    if (here < value->width)
        store_at(space, now, place_plus(word, 8), term_extract(value, here, value->width - here), when);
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
    term condition = path == now->path ? term_truth(space->store, true) : term_given(path, now->path);
    if (!term_is_true(condition))
        value = term_ite(condition, value, load_at(space, now, at, value->width / 8));
    store_at(space, now, at, value, condition);
}

void memory_store(address_space *space, state *now, term address, term value)
{
    store_choice(space, now, address, value, now->path, CHOICE_DEPTH);
}

void memory_store_if(address_space *space, state *now, term when, term address, term value)
{
    store_choice(space, now, address, value, term_and(now->path, when), CHOICE_DEPTH);
}

term memory_peek(const state *now, place word)
{
    bool found;
    const unsigned index = find(now, word, &found);
    return found ? now->cells[index].value : NULL;
}

/* True if the words from there on are better known than those at `other`. */
static bool shows_more(const state *now, place at, place other)
{
    const region *stack_in_use = now->stacks[now->stack_count - 1].pointer.where;
    return at.where == stack_in_use ||
           (other.where != stack_in_use && !at.where->in_image && !other.where->in_image &&
            memory_peek(now, at) && !memory_peek(now, other));
}

void memory_identify(address_space *space, state *now, term a, term b)
{
    const bool is_first = shows_more(now, place_of(space, a), place_of(space, b));
    const place known = place_of(space, is_first ? a : b), other = place_of(space, is_first ? b : a);
    const int64_t shift = (int64_t)((uint64_t)other.offset - (uint64_t)known.offset);
    if (!shows_more(now, known, other) || regions_related(known.where, other.where) || shift % 8)
        return;
    const state *before = state_copy(space, now);
    for (const cell *each = before->cells; each < before->cells + before->cell_count; each++) {
        if (each->at.where == known.where && each->at.offset >= known.offset)
            set_word(space, now, place_plus((place){other.where, each->at.offset}, shift), each->value);
    }
}

void memory_stabilise(address_space *space, state *now, term address)
{
    const place at = place_of(space, address), word = place_plus(at, -(at.offset & 7));
    read_word(space, now, word);
    list_add(space->pool, &space->stable, word);
}

/* Interrupts and callees write below RSP, even into a frame that has been popped, and however RSP is spelt.
 */
static term lies_below(address_space *space, place pointer, uint64_t bytes, place word)
{
    if (word.where == pointer.where)
        return term_truth(space->store,
                          place_lies_in(place_plus(pointer, -(int64_t)bytes), pointer.offset, word));
    term may_meet = term_truth(space->store, regions_related(word.where, pointer.where));
    EACH(each, pointer.where->spellings)
        may_meet = word.where->in_image ? term_or(may_meet, each->when) : may_meet;
    if (term_is_false(may_meet) || place_at_most(pointer, word))
        return term_truth(space->store, false);
    term depth = term_binary(OP_SUB, place_address(pointer), place_address(word));
    return term_and(may_meet, term_below(term_with(OP_SUB, depth, 1), term_like(depth, bytes)));
}

/* The cell's value once a callee or an interrupt has run; NULL for anything. */
static term outlast(address_space *space, const state *now, cell held, bool is_kept)
{
    if (space_is_stable(space, held.at))
        return held.value;
    const bool is_live = state_has_on_stack(now, held.at);
    if (!is_live && !is_kept)
        return NULL;
    term lost = lies_below(space, now->stacks[now->stack_count - 1].pointer, LARGEST_FRAME, held.at);
    if (term_is_true(lost) || term_is_false(lost))
        return term_is_true(lost) ? NULL : held.value;
    return term_ite(lost, home_unknown_word(space, held.at), held.value);
}

void memory_havoc(address_space *space, state *now, const span *kept, unsigned kept_count)
{
    unsigned count = 0;
    for (unsigned i = 0; i < now->cell_count; i++) {
        const cell each = now->cells[i];
        bool is_kept = false;
        for (unsigned j = 0; j < kept_count; j++)
            is_kept = is_kept || place_lies_in(kept[j].start, kept[j].end, each.at);
        term value = outlast(space, now, each, is_kept);
        if (value != each.value)
            state_own_cells(space, now);
        if (value && (value != each.value || count != i))
            now->cells[count] = (cell){each.at, value};
        count += value != NULL;
    }
    if (count < now->cell_count)
        now->epoch = ++space->epochs;
    now->cell_count = count;
}

static void drop_cell(address_space *space, state *now, unsigned index)
{
    state_own_cells(space, now);
    now->cell_count--;
    memmove(&now->cells[index], &now->cells[index + 1], (now->cell_count - index) * sizeof(cell));
    now->epoch = ++space->epochs;
}

void memory_havoc_below(address_space *space, state *now, uint64_t bytes)
{
    const place pointer = now->stacks[now->stack_count - 1].pointer;
    for (unsigned i = now->cell_count; i-- > 0;) {
        const cell each = now->cells[i];
        term lost = lies_below(space, pointer, bytes, each.at);
        if (term_is_true(lost))
            drop_cell(space, now, i);
        else if (!term_is_false(lost))
            set_word(space, now, each.at, term_ite(lost, home_unknown_word(space, each.at), each.value));
    }
}

static void havoc_choice(address_space *space, state *now, place at, unsigned depth)
{
    for (unsigned i = now->cell_count; i-- > 0;) {
        const place word = now->cells[i].at;
        if (word.where == at.where && (uint64_t)word.offset - (uint64_t)at.offset + 7 < 15)
            drop_cell(space, now, i);
    }
    for (unsigned arm = 1; at.where->base->op == OP_ITE && depth && arm <= 2; arm++)
        havoc_choice(space, now, place_of(space, arm_address(at, arm)), depth - 1);
}

void memory_havoc_variable(address_space *space, state *now, term address)
{
    havoc_choice(space, now, place_of(space, address), CHOICE_DEPTH);
}

static term meet_by_choice(address_space *space, place a, place b, unsigned depth)
{
    if (depth == 0 || (a.where->base->op != OP_ITE && b.where->base->op != OP_ITE))
        return places_may_meet(space, a, b);
    if (a.where->base->op != OP_ITE)
        return meet_by_choice(space, b, a, depth);
    return term_ite(a.where->base->operand[0],
                    meet_by_choice(space, place_of(space, arm_address(a, 1)), b, depth - 1),
                    meet_by_choice(space, place_of(space, arm_address(a, 2)), b, depth - 1));
}

term memory_may_meet(address_space *space, term a, term b)
{
    const place first = place_of(space, a), second = place_of(space, b);
    return first.where == second.where ? term_truth(space->store, true)
                                       : meet_by_choice(space, first, second, CHOICE_DEPTH);
}

term memory_compare_on_stack(const state *now, term condition)
{
    const place pointer = now->stacks[now->stack_count - 1].pointer;
    term atom = condition->op == OP_DECISION ? condition->operand[0] : NULL;
    if (!atom || atom->op != OP_BELOW || atom->operand[0]->width != 64 ||
        !term_is_false(pointer.where->user_controlled))
        return condition;
    int64_t height[2];
    for (unsigned i = 0; i < 2; i++) {
        term apart = term_binary(OP_SUB, atom->operand[i], place_address(pointer));
        if (!term_is_constant(apart) || apart->value + LARGEST_OBJECT >= UINT64_C(2) * LARGEST_OBJECT)
            return condition;
        height[i] = (int64_t)apart->value;
    }
    return term_assuming(condition, atom, height[0] < height[1]);
}

/* A stack that is switched to holds what has already been copied onto it. */
static int64_t top_of_new_stack(const state *now, place pointer)
{
    bool found = !pointer.where->in_image && !(pointer.where->base->tags & TAINT_MACHINE);
    while (found) {
        find(now, pointer, &found);
        pointer = place_plus(pointer, found ? 8 : 0);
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
