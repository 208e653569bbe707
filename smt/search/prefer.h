/* Models that read well: those that also satisfy soft constraints, earlier ones first. */
#pragma once

#include "smt/solver/solver.h"

/* As solver_decide, but the model satisfies each soft constraint that it can. */
answer solver_prefer(solver *prover, term formula, term_list soft_constraints, model **example);
/* Makes `*example`, a model of the formula, satisfy each that it can, by small changes if they do. */
void solver_improve(solver *prover, term formula, term_list soft_constraints, model **example);
