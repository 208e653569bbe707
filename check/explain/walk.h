/* One path as an emulator can follow it: its instructions, and where it must be given what the executor let
 * go free. Unlike a trace suffix, it goes on past such places. */
#pragma once

#include "check/explain/trace_suffix.h"

/* One instruction. */
typedef struct {
    const vertex *at;
    const event *step; /* or the event at which the walk ends */
    LIST(transaction) accesses;
    const state *latest;   /* the last that was logged, which has the GS base, CR3 and IF that it finds */
    bool is_interruptible; /* IF is set, and no STI holds interrupts back */
    /* If set, a loop's invariant or a rewritten frame is loaded first, in the place of what was logged
     * before. */
    const state *arrival, *replaced;
    /* If set, this is loaded in place of running it: it calls, or reads a time stamp. */
    const state *departure;
    field_set arrival_loads, departure_loads; /* the general registers that each loads */
} stride;

typedef struct {
    const state *start;
    LIST(stride) strides; /* the last is the instruction at the end, which is not run */
    trace_suffix whole;   /* without its steps */
} walk;

/* The last summarised call that these values take before `until`, or NULL. */
const event *walk_last_call(const segment *seg, const event *until, model *values);
/* From after the call `from`, or else from the entry. NULL if the values do not lead to `until`, or if that
 * is at no instruction. */
walk *walk_under(arena *pool, const segment *seg, const event *from, const event *until, model *values);
/* The index of the stride that is under way at this event, or that follows it if it comes between two. */
unsigned walk_index(const walk *taken, const event *during);
