/* The machine on a set of paths. Any values of the variables select one state, since paths exclude each
 * other. */
#pragma once

#include "exec/flow/code.h"
#include "exec/isa/step.h"
#include "exec/memory/region.h"

enum { GHOST_COUNT = 28, STATE_WORDS = CPU_COUNT + GHOST_COUNT, STACK_LIMIT = 6 };
/* In bytes: the most that a frame, an interrupt or a callee is taken to use of a stack. */
enum { LARGEST_FRAME = 4096 };

/* A word of memory, at an offset that is a multiple of 8. A word with no cell may hold anything. */
typedef struct {
    place at;
    term value;
} cell;

/* The part of a stack that is in use. */
typedef struct {
    place pointer;
    int64_t top;
} stack;

typedef struct state state;
struct state {
    term path;
    side side;
    term word[STATE_WORDS]; /* the CPU's registers, then the monitor's ghosts (unused ones are NULL) */
    term frame_base;        /* the monitor's: states with different frames are never merged */
    const struct frame_layout *layout; /* of that frame */
    stack stacks[STACK_LIMIT];         /* those that will be returned to, then the current one */
    unsigned stack_count;
    cell *cells; /* by region and offset; shared with other states while `capacity` is 0 */
    unsigned cell_count, capacity;
    uint64_t epoch; /* changes whenever a cell is dropped */
    state *next;    /* in a queue */
    size_t serial;
};

state *state_copy(address_space *space, state *original);
/* The part of a state on which the condition holds, as a copy; NULL if there is plainly none. */
state *state_where(address_space *space, state *original, term condition);
bool state_interrupts_off(const state *now);

/* True if the two use the same stacks in the same way, which merging and widening need. */
bool states_alike(const state *a, const state *b);
void state_merge(address_space *space, state *into, const state *other);

static inline int cell_order(const cell *a, const cell *b)
{
    if (a->at.where != b->at.where)
        return a->at.where->id < b->at.where->id ? -1 : 1;
    return (a->at.offset > b->at.offset) - (a->at.offset < b->at.offset);
}

/* Makes `cells` the state's own, with room for one more. */
void state_own_cells(address_space *space, state *now);

bool state_has_on_stack(const state *now, place word);
/* A stack in the image, or in a per-CPU area, shares its region with variables. */
bool state_is_stack_only(const state *now, const region *where);
