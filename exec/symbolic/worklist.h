/* Inside the executor: one pass over one graph, with the states that wait at its vertices. */
#pragma once

#include "exec/symbolic/destination.h"

typedef struct worklist worklist;
/* Runs the executor's current vertex on one state, and sends on what comes of it. */
typedef void (*transfer_function)(worklist *pass, state *now);

struct worklist {
    executor *run;
    transfer_function transfer;
    const cfg *graph;
    state **waiting;         /* a queue for each position, the newest first */
    outgoing_list *outgoing; /* the states that have left the graph, by a return or a jump */
};

/* Runs a state over the graph at its address, and appends those that leave it. */
void worklist_run(executor *run, transfer_function transfer, outgoing_state start, outgoing_list *outgoing);
void worklist_send(worklist *pass, const vertex *to, state *now);
