/* The fixed cases: both sides of every clause of a policy, the canonical edges, and each bit of RFLAGS. */
#pragma once

#include "diff/cases.h"
#include "policy/language/policy.h"
#include "smt/solver/solver.h"

typedef struct {
    replay_case both;
    bool la57;
    const clause *edge; /* that the solver found it for, or NULL */
    bool refused;       /* by that clause alone */
} boundary_case;

/* An array of boundary_case, owned by the arena: each frame under each probe. */
GArray *boundary_cases(arena *pool, solver *prover, const policy *rules, GError **error);
