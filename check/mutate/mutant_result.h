/* What becomes of one mutant: the entries that run it are checked again, and compared with the original. */
#pragma once

#include "check/mutate/events.h"
#include "result/tree/node.h"

typedef struct {
    node *element; /* the <mutant> */
    arena *pool;
    heading_list premises; /* the [outside] sections that explain it */
    GError *error;
} mutant_result;

/* `originals` holds each of the target's entries, and `prover` is the worker that proved them. Mutants may be
 * tried in parallel. */
void mutant_result_decide(mutant_result *met, const check_target *target, baseline_list originals,
                          const event_baseline *events, const check_worker *prover, const alteration *change);
