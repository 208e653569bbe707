#include "exec/memory/state.h"

#include <string.h>

state *state_copy(address_space *space, state *original)
{
    state *copy = ARENA_NEW(space->pool, state, 1);
    original->capacity = 0;
    *copy = *original;
    copy->next = NULL;
    return copy;
}

state *state_where(address_space *space, state *original, term condition)
{
    term path = term_and(original->path, condition);
    if (term_is_false(path))
        return NULL;
    state *part = state_copy(space, original);
    part->path = path;
    return part;
}

bool state_interrupts_off(const state *now)
{
    return now->word[CPU_IF]->zeros;
}

void state_own_cells(address_space *space, state *now)
{
    if (now->cell_count < now->capacity)
        return;
    const cell *old = now->cells;
    now->capacity = now->cell_count + 12;
    now->cells = ARENA_NEW(space->pool, cell, now->capacity);
    if (old)
        memcpy(now->cells, old, now->cell_count * sizeof(cell));
}

bool states_alike(const state *a, const state *b)
{
    return a->word[FIELD_RSP] == b->word[FIELD_RSP] && a->frame_base == b->frame_base &&
           a->layout == b->layout && a->side == b->side && a->stack_count == b->stack_count &&
           memcmp(a->stacks, b->stacks, a->stack_count * sizeof(stack)) == 0;
}

bool state_has_on_stack(const state *now, place word)
{
    for (unsigned i = 0; i < now->stack_count; i++) {
        if (place_lies_in(now->stacks[i].pointer, now->stacks[i].top, word))
            return true;
    }
    return false;
}

bool state_is_stack_only(const state *now, const region *where)
{
    for (unsigned i = 0; i < now->stack_count; i++) {
        if (now->stacks[i].pointer.where == where)
            return !where->in_image && !(where->base->tags & TAINT_MACHINE);
    }
    return false;
}
