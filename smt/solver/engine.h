/* A Z3 context and its solver. */
#pragma once

#include <glib.h>
#include <z3.h>

/* Z3's contexts take as long to make as dozens of questions. A thread makes these while other work is done.
 */
typedef struct engine_stock engine_stock;
engine_stock *engine_stock_new(int count);
void engine_stock_free(engine_stock *stock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(engine_stock, engine_stock_free)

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
