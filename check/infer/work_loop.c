#include "check/infer/work_loop.h"

#include "check/infer/call_plan.h"
#include "check/infer/irq_helper.h"
#include "check/infer/outline.h"
#include "check/obligations/no_pending_work.h"
#include "check/proof/run.h"
#include "check/proof/work_contract.h"

/* The exit work comes last. Each level of calls, and each call that comes after it, uses up one of these. */
enum { REACH = 5 };
enum { EPILOGUE_SIZE = 12, LARGE_LOOP = 200 };

typedef struct {
    check_target *target;
    check_worker *worker;
    address_list holders;
    address_list large;   /* those with a loop of their own that is too large to run for every entry, or for
                             each of FRED's cases */
    GHashTable *searched; /* for each function, 1 + the reach with which nothing was found in it */
    GHashTable *probed, *outlines;
} search;

static bool leads_to_loop(search *work, uint64_t address, unsigned reach);

static bool holds_loop(search *work, const outline *function, uint64_t address)
{
    if (!function->has_loop_with_sti || !g_hash_table_add(work->probed, GSIZE_TO_POINTER(address)))
        return false;
    const entry_point entry = {.name = "work loop",
                               .address = address,
                               .rule.via = VIA_RESUME,
                               .from_kernel = true,
                               .is_coarse = true};
    g_autoptr(segment) seg =
        segment_run(work->target, work->worker, &entry, SEGMENT_PROBE, irq_helper_planner());
    const uint64_t bits = seg->error ? 0 : work_bits_acted_on(seg);
    work->target->work_bits |= bits;
    if (bits)
        list_add(work->target->pool, &work->target->work_loops, address);
    if (bits && (function->largest_loop > LARGE_LOOP || (work->target->has_fred && work->target->is_large)))
        list_add(work->target->pool, &work->large, address);
    return bits;
}

/* Walks back from the returns, as far as the first call on each path that leads to a loop. A call that may
 * come before such a one is only glanced at: it is the system calls' dispatcher, as a rule. */
static bool ends_in_loop(search *work, const outline *function, unsigned reach)
{
    g_autofree unsigned *left = g_new0(unsigned, function->count);
    g_autofree bool *is_followed = g_new0(bool, function->count);
    bool found = false;
    for (unsigned i = function->count; i-- > 0;) {
        const outline_vertex *at = &function->at[i];
        left[i] = at->leaves ? reach : 0;
        for (unsigned j = 0; j < at->successor_count; j++) {
            left[i] = MAX(left[i], left[at->successors[j]]);
            is_followed[i] |= is_followed[at->successors[j]];
        }
        left[i] = at->is_live ? MIN(left[i], is_followed[i] ? 2 : reach) : 0;
        if (!at->callee || !at->is_live)
            continue;
        const bool leads = leads_to_loop(work, at->callee, left[i] ? left[i] - 1 : 0);
        left[i] = leads || !left[i] ? 0 : left[i] - 1;
        is_followed[i] |= leads;
        found = found || leads;
    }
    return found;
}

static bool leads_to_loop(search *work, uint64_t address, unsigned reach)
{
    void *key = GSIZE_TO_POINTER(address);
    if (list_has(work->holders, address))
        return true;
    if (reach <= GPOINTER_TO_UINT(g_hash_table_lookup(work->searched, key)))
        return false;
    g_hash_table_insert(work->searched, key, GUINT_TO_POINTER(reach));
    const outline *function = outline_of(work->worker, work->outlines, address);
    const bool leads = holds_loop(work, function, address) || ends_in_loop(work, function, reach);
    if (leads)
        list_include(work->target->pool, &work->holders, address);
    return leads;
}

/* Of the calls that lead to a loop, one is the exit work if it can be followed by a return, and by no other.
 */
static void find_last_calls(search *work, uint64_t holder)
{
    check_target *target = work->target;
    if (list_has(target->exit_work, holder))
        return;
    list_add(target->pool, &target->exit_work, holder);
    const outline *function = outline_of(work->worker, work->outlines, holder);
    target->work_moves_machine |= function->moves_machine;
    g_autofree bool *returns = g_new0(bool, function->count), *is_followed = g_new0(bool, function->count);
    for (unsigned i = function->count; i-- > 0;) {
        const outline_vertex *at = &function->at[i];
        returns[i] = at->leaves;
        for (unsigned j = 0; j < at->successor_count; j++) {
            returns[i] |= returns[at->successors[j]];
            is_followed[i] |= is_followed[at->successors[j]];
        }
        returns[i] = returns[i] && at->is_live;
        if (returns[i] && !is_followed[i] && list_has(work->holders, at->callee)) {
            list_include(target->pool, &target->work_calls, at->address);
            find_last_calls(work, at->callee);
            is_followed[i] = true;
        }
    }
}

static bool returns_without_call(const vertex *at, unsigned steps)
{
    if (!steps || callee_of(at) || (at->decoded && at->decoded->flow == FLOW_RETURN))
        return steps && !callee_of(at);
    bool returns = false;
    for (unsigned i = 0; i < at->successor_count; i++)
        returns = returns || returns_without_call(at->successors[i], steps - 1);
    return returns;
}

/* A callee whose result lets its caller return at once. */
static void find_skippers(search *work, uint64_t holder)
{
    const cfg *graph = code_cfg(work->worker->text, holder, true);
    for (unsigned i = 0; i < graph->count; i++) {
        const vertex *at = graph->order[i],
                     *next = at->is_tail_call || !callee_of(at) ? NULL : at->successors[0];
        if (!next || !next->decoded || next->decoded->mnemonic != ZYDIS_MNEMONIC_TEST ||
            instruction_reads(next->decoded) != FIELD_BIT(FIELD_RAX) ||
            !returns_without_call(next, EPILOGUE_SIZE))
            continue;
        list_include(work->target->pool, &work->target->work_calls, at->address);
        if (list_has(work->holders, callee_of(at)))
            find_last_calls(work, callee_of(at));
    }
}

const work_contract *work_loop_contract(arena *pool, const check_target *target, check_worker *worker,
                                        uint64_t function)
{
    const work_contract *plain =
        work_contract_prove(pool, target, worker, function, false, call_planner(NULL));
    const work_contract *given =
        plain && plain->proof && target->work_bits & ~plain->sees
            ? work_contract_prove(pool, target, worker, function, true, call_planner(NULL))
            : NULL;
    return given && given->sees & ~plain->sees ? given : plain;
}

bool work_contract_is_weak(const check_target *target, const work_contract *contract)
{
    return contract && contract->proof &&
           (!contract->leaves_interrupts_off || target->work_bits & ~contract->sees);
}

static void add_contract(check_target *target, check_worker *worker, uint64_t function)
{
    const work_contract *best = work_loop_contract(target->pool, target, worker, function);
    if (best)
        list_add(target->pool, &target->work_contracts, best);
    if (!best || !best->proof)
        return;
    list_add(target->pool, &target->inferred,
             {"contract",
              arena_printf(
                  target->pool, "%s returns with interrupts %s and the work flags 0x%" PRIx64 " clear%s%s",
                  best->start.name, best->leaves_interrupts_off ? "off" : "perhaps on", best->sees,
                  best->start.is_given_work ? ", if it is given them" : "",
                  best->keeps_rip ? "" : "; what it stores into RIP's slot is taken as a handler's doing")});
}

void work_loops_find(check_target *target, check_worker *worker)
{
    g_autoptr(GHashTable) searched = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) outlines = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) probed = g_hash_table_new(NULL, NULL);
    search work = {target, worker, .searched = searched, .probed = probed, .outlines = outlines};
    /* A function that was out of reach at first may call one that has been found since. */
    for (unsigned known = G_MAXUINT; target->rules->machine.work_flags && known != work.holders.count;) {
        known = work.holders.count;
        g_hash_table_remove_all(searched);
        EACH(called, target->entry_calls)
            leads_to_loop(&work, *called, REACH);
    }
    EACH(called, target->entry_calls) {
        if (target->is_large && list_has(work.holders, *called))
            find_last_calls(&work, *called);
    }
    for (unsigned i = 0; i < target->exit_work.count; i++)
        find_skippers(&work, target->exit_work.at[i]);
    EACH(function, work.large) {
        if (list_has(target->exit_work, *function))
            add_contract(target, worker, *function);
    }
    if (work.target->work_bits)
        list_add(target->pool, &target->inferred,
                 {"work-bits", arena_printf(target->pool, "0x%" PRIx64 ", which the work loop acts on",
                                            target->work_bits)});
}
