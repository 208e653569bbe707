/* A frame that one build lets leave by SYSRET in some state, and the other in none. */
#pragma once

#include "result/tree/node.h"
#include "review/fast_frames.h"

/* What both builds are asked about. */
typedef struct {
    solver *prover;
    machine cpu;
    frame fields;         /* variables */
    term machines;        /* the settings of the features that count */
    GHashTable *features; /* their variables, by name */
    const char *reason;   /* why the last answer was unknown */
} meeting;

meeting meeting_new(term_store *store, GHashTable *features, solver *prover, const machine_facts *facts);
/* Both arrays hold fast_exit_states. If there is such a frame, adds a <frame> to `parent`. */
answer excess_find(meeting *both, const GArray *ours, const GArray *theirs, node *parent);
