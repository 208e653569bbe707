/* Inside the abstract interpreter: the least states that cover every path through one function. */
#pragma once

#include "exec/abstract/abstract_step.h"
#include "exec/flow/code.h"

typedef struct {
    abstract_run run;
    const cfg *graph;
    abstract_state **before; /* at each vertex; NULL until it is reached */
    bool *is_stale;
    unsigned *edges;    /* into each vertex */
    unsigned next;      /* no vertex before this position is stale */
    unsigned following; /* the position after that of the vertex which was given last */
    bool falls_on;      /* the state before that is still in `run.now` alone */
} fixpoint;

/* The arena owns its memory. `run.now` is the state on entry, which the caller may narrow and must send to
 * the first vertex. */
fixpoint fixpoint_new(arena *pool, const image *kernel, const cfg *graph);
/* Makes the state before `to` cover `run.now`, which must then stay as it is until the next vertex. */
void fixpoint_send(fixpoint *work, const vertex *to);
/* A vertex whose state has grown, with a copy of that state in `run.now`. NULL once there is none, or the
 * terms have outgrown their limit. */
const vertex *fixpoint_next(fixpoint *work);
