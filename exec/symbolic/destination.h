/* Inside the executor: where an indirect jump or a return goes. */
#pragma once

#include "exec/symbolic/executor.h"

/* A state that goes on at an address. */
typedef struct {
    state *now;
    uint64_t address;
} outgoing_state;
typedef LIST(outgoing_state) outgoing_list;

/* Moves the paths on which `target` is known out of `now`, into a state for each address that it can be. */
void destinations_split(executor *run, state *now, term target, outgoing_list *destinations);
