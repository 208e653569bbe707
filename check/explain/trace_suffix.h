/* The last trace suffix of one path: the stretch before its exit in which instructions alone decide what
 * happens. */
#pragma once

#include "check/segment/exit_paths.h"

/* A read or write of memory. */
typedef struct {
    term address, value;
    bool is_store;
} transaction;

typedef struct {
    term path;                      /* when the whole path is taken, branch for branch */
    term start[CPU_COUNT];          /* the registers that the first step finds */
    LIST(const event *) steps;      /* of EVENT_STEP, the exit's included */
    LIST(transaction) transactions; /* in order, with the words that IRETQ pops */
} trace_suffix;

/* The trace suffix that these values take, owned by the arena; NULL if they do not lead to this exit state.
 */
trace_suffix *trace_suffix_under(arena *pool, const segment *seg, const exit_state *end, model *values);
