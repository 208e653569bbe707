/* What the search for the work loop keeps of a function. It meets thousands, whose graphs would be too large.
 */
#pragma once

#include "check/segment/target.h"

typedef struct {
    uint64_t address, callee;
    bool leaves;  /* by a return or a tail call */
    bool is_live; /* after a call that does not return, a graph goes on into the next function */
    unsigned successor_count, *successors; /* positions */
} outline_vertex;

/* In the order of the function's graph. */
typedef struct {
    outline_vertex *at;
    unsigned count, largest_loop;
    bool has_loop_with_sti, moves_machine; /* the second by SWAPGS, WRGSBASE or a write of CR3 */
} outline;

/* `known` keeps the outlines, in the worker's arena. */
const outline *outline_of(check_worker *worker, GHashTable *known, uint64_t function);
/* The target of a direct call or a tail call; or 0. */
uint64_t callee_of(const vertex *at);
