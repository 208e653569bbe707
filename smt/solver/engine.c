#include "smt/solver/engine.h"

#include "base/task.h"

enum { MEMORY_LIMIT_MEGABYTES = 2048 };

struct engine_stock {
    arena *pool;
    GAsyncQueue *ready;
    int count, left;
};

/* Z3's own handler ends with status 1, which would read as a refutation. */
static void on_z3_error(Z3_context z3, Z3_error_code cause)
{
    g_log("exitproof", G_LOG_LEVEL_ERROR, "Z3 failed: %s", Z3_get_error_msg(z3, cause));
}

engine engine_start(engine_stock *stock)
{
    if (stock && g_atomic_int_add(&stock->left, -1) > 0) {
        g_autofree engine *taken = g_async_queue_pop(stock->ready);
        return *taken;
    }
    Z3_config config = Z3_mk_config();
    engine made = {.z3 = Z3_mk_context_rc(config)};
    Z3_del_config(config);
    Z3_set_error_handler(made.z3, on_z3_error);
    /* This one goes straight to SAT. The general engine can take seconds over a canonical-address test. */
    made.solver = Z3_mk_solver_for_logic(made.z3, Z3_mk_string_symbol(made.z3, "QF_BV"));
    Z3_solver_inc_ref(made.z3, made.solver);
    return made;
}

void engine_stop(const engine *used)
{
    if (used->z3) {
        Z3_solver_dec_ref(used->z3, used->solver);
        Z3_del_context(used->z3);
    }
}

void engine_limit(engine *used, unsigned seconds)
{
    if (seconds == used->seconds)
        return;
    used->seconds = seconds;
    Z3_context z3 = used->z3;
    Z3_params limits = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, limits);
    Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "timeout"), used->seconds * 1000);
    Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "max_memory"), MEMORY_LIMIT_MEGABYTES);
    /* Z3 would take Ctrl-C for itself, and give up only the one query. */
    Z3_params_set_bool(z3, limits, Z3_mk_string_symbol(z3, "ctrl_c"), false);
    Z3_solver_set_params(z3, used->solver, limits);
    Z3_params_dec_ref(z3, limits);
}

static void fill_stock(void *context)
{
    engine_stock *stock = context;
    for (int i = 0; i < stock->count; i++) {
        const engine made = engine_start(NULL);
        /* Z3 sets the solver itself up at the first push. */
        Z3_solver_push(made.z3, made.solver);
        Z3_solver_pop(made.z3, made.solver, 1);
        g_async_queue_push(stock->ready, g_memdup2(&made, sizeof made));
    }
}

engine_stock *engine_stock_new(int count)
{
    engine_stock *stock = g_new(engine_stock, 1);
    *stock = (engine_stock){arena_new(), g_async_queue_new(), .count = count, .left = count};
    task_start(stock->pool, "engines", fill_stock, stock);
    return stock;
}

void engine_stock_free(engine_stock *stock)
{
    arena_free(stock->pool);
    for (engine *unused; (unused = g_async_queue_try_pop(stock->ready)); g_free(unused))
        engine_stop(unused);
    g_async_queue_unref(stock->ready);
    g_free(stock);
}
