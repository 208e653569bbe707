#include "check/proof/stray_swap.h"

#include "check/proof/callee.h"

enum { CALL_DEPTH = 8 };

typedef struct {
    const check_target *target;
    GHashTable *reached; /* for each function, the instruction that it leads to */
    GHashTable *newest;  /* those whose callers are yet to be sought */
} ascent;

static uint64_t function_of(const check_target *target, uint64_t address)
{
    const image_symbol *symbol = image_symbol_before(target->kernel, address);
    return symbol && !image_section_at(target->kernel, address)->replacement ? symbol->address : 0;
}

static void reach(ascent *up, uint64_t function, void *swap)
{
    if (function && !g_hash_table_contains(up->reached, GSIZE_TO_POINTER(function))) {
        g_hash_table_insert(up->reached, GSIZE_TO_POINTER(function), swap);
        g_hash_table_add(up->newest, GSIZE_TO_POINTER(function));
    }
}

static bool is_summarised(const exploration *explored, uint64_t function)
{
    EACH(call, explored->summarised) {
        if (call->to == function)
            return true;
    }
    return false;
}

/* A function that is always entered is entry code, whose SWAPGS is meant to stay. */
static void begin_at(ascent *up, check_worker *worker, const exploration *explored, address_list swaps)
{
    arena *pool = up->target->pool;
    EACH(swap, swaps) {
        const uint64_t function = function_of(up->target, *swap);
        if (!function || (g_hash_table_contains(explored->addresses, GSIZE_TO_POINTER(function)) &&
                          !is_summarised(explored, function)))
            continue;
        if (callee_effects_of(worker->text, function, 0, arena_table(pool, NULL, NULL), worker->returning,
                              pool)
                .moves_gs)
            reach(up, function, GSIZE_TO_POINTER(*swap));
    }
}

static void go_to_callers(ascent *up)
{
    const jump_list calls = scan_jumps_to(up->target->pool, up->target->kernel, up->newest);
    g_hash_table_remove_all(up->newest);
    EACH(call, calls)
        reach(up, function_of(up->target, call->from),
              g_hash_table_lookup(up->reached, GSIZE_TO_POINTER(call->to)));
}

stray_swap stray_swap_find(const check_target *target, check_worker *worker, const exploration *explored,
                           address_list gs_writes)
{
    if (!target->is_large || callees_own_gs(target->rules))
        return (stray_swap){0};
    arena *pool = target->pool;
    ascent up = {target, arena_table(pool, NULL, NULL), arena_table(pool, NULL, NULL)};
    begin_at(&up, worker, explored, gs_writes);
    for (unsigned depth = 1; g_hash_table_size(up.newest); depth++) {
        EACH(call, explored->summarised) {
            void *swap = g_hash_table_lookup(up.reached, GSIZE_TO_POINTER(call->to));
            if (swap)
                return (stray_swap){GPOINTER_TO_SIZE(swap), call->to};
        }
        if (depth == CALL_DEPTH)
            break;
        go_to_callers(&up);
    }
    return (stray_swap){0};
}
