/* Inside the explorer: one pass over one graph, with the states that wait at its vertices. */
#pragma once

#include "exec/symbolic/executor.h"

/* A state that has left a graph, by a return or a jump. */
typedef struct {
    state *now;
    uint64_t address;
} leaver;

typedef struct {
    explorer *run;
    const graph *shape;
    state **waiting; /* a queue for each position, the newest first */
    GArray *leavers;
} activation;

/* Runs a queue of states over the graph at `start`, and appends those that leave it. */
void activation_run(explorer *run, uint64_t start, state *queue, GArray *leavers);
void activation_send(activation *pass, const vertex *to, state *now);

/* Runs one vertex on one state, and sends on what comes of it. */
void transfer(activation *pass, state *now);
/* Runs from `start` until each state has left for good: with no callee to return from, never. */
void transfer_follow(explorer *run, uint64_t start, state *now, GArray *returned);
