/* Inside the executor: one pass over one graph, with the states that wait at its vertices. */
#pragma once

#include "exec/symbolic/executor.h"

/* A state that has left a graph, by a return or a jump. */
typedef struct {
    state *now;
    uint64_t address;
} outgoing_state;

typedef struct {
    executor *run;
    const cfg *graph;
    state **waiting; /* a queue for each position, the newest first */
    GArray *outgoing;
} worklist;

/* Runs a queue of states over the graph at `start`, and appends those that leave it. */
void worklist_run(executor *run, uint64_t start, state *queue, GArray *outgoing);
void worklist_send(worklist *pass, const vertex *to, state *now);

/* Runs one vertex on one state, and sends on what comes of it. */
void transfer(worklist *pass, state *now);
/* Runs from `start` until each state has left for good: with no callee to return from, never. */
void transfer_follow(executor *run, uint64_t start, state *now, GArray *returned);
