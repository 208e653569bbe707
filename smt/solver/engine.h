/* A Z3 context and its solver. */
#pragma once

#include "smt/solver/solver.h"

#include <z3.h>

typedef struct {
    Z3_context z3;
    Z3_solver solver;
    unsigned seconds; /* the limit that it has */
} engine;

/* Takes one from the stock, if that is not NULL and has any left. */
engine engine_start(engine_stock *stock);
/* It may never have been started. */
void engine_stop(const engine *used);
void engine_limit(engine *used, unsigned seconds);
