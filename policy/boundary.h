/* Frames on both sides of each clause, for the emulators. */
#pragma once

#include "policy/language/policy.h"
#include "smt/solver/solver.h"

typedef struct {
    const clause *edge;
    bool admitted; /* if not, `edge` alone refuses the frame */
    bool la57;
    uint64_t word[FIELD_COUNT];
} boundary_frame;

/* Frames from the solver on both sides of every clause, for each address width of the policy: each way to
 * fail the clause, with an admitted frame close by. An array of boundary_frame; NULL if the solver gives up.
 */
GArray *policy_boundaries(arena *pool, solver *prover, const policy *rules, GError **error);
