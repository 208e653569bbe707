#include "exec/flow/order.h"

enum { UNSEEN = 0, PLACED = G_MAXINT };

typedef struct {
    unsigned *number; /* of the depth-first visit, by the vertex's first position */
    unsigned visits;
    vertex **open;
    unsigned open_count;
    vertex **order; /* filled from the end */
    unsigned free;
} search;

static unsigned visit(search *walk, vertex *at);

static void place_loop(search *walk, vertex *head)
{
    for (vertex *member; (member = walk->open[--walk->open_count]) != head;)
        walk->number[member->position] = UNSEEN;
    head->loop_end = walk->free;
    for (unsigned i = head->successor_count; i-- > 0;) {
        if (walk->number[head->successors[i]->position] == UNSEEN)
            visit(walk, head->successors[i]);
    }
}

/* Returns the earliest open visit that `at` can reach. */
static unsigned visit(search *walk, vertex *at)
{
    walk->open[walk->open_count++] = at;
    const unsigned own = walk->number[at->position] = ++walk->visits;
    unsigned earliest = PLACED;
    for (unsigned i = at->successor_count; i-- > 0;) {
        const unsigned seen = walk->number[at->successors[i]->position];
        const unsigned reached = seen == UNSEEN ? visit(walk, at->successors[i]) : seen;
        earliest = MIN(earliest, reached);
    }
    if (earliest < own)
        return earliest;

    walk->number[at->position] = PLACED;
    if (earliest == own)
        place_loop(walk, at);
    else
        walk->open_count--;
    walk->order[--walk->free] = at;
    return PLACED;
}

cfg order_vertices(arena *pool, vertex *start, unsigned count)
{
    g_autofree unsigned *number = g_new0(unsigned, count);
    g_autofree vertex **open = g_new(vertex *, count);
    search walk = {.number = number, .open = open, .order = ARENA_NEW(pool, vertex *, count), .free = count};
    visit(&walk, start);
    g_assert(walk.free == 0 && walk.order[0] == start);
    for (unsigned i = 0; i < count; i++)
        walk.order[i]->position = i;
    return (cfg){walk.order, count};
}
