#include "check/infer/setup_boot.h"

#include "check/infer/boot_run.h"
#include "check/infer/boot_trust.h"
#include "check/infer/choices.h"
#include "check/infer/code_start.h"
#include "exec/flow/scan.h"
#include "smt/term/rewrite.h"

/* Callers are run this far up while arguments decide a write, and not so far for any other reason. */
enum { ARGUMENT_DEPTH = 8, CALLER_DEPTH = 2, RUN_LIMIT = 3 };
/* In instructions or terms. Most writes are of other MSRs, and the few instructions before them tell that.
 * The last is for all runs that only try their luck. */
enum { BLOCK_BUDGET = 2000, GLANCE_BUDGET = 50000, FULL_BUDGET = 200000, LUCK_BUDGET = 1000000 };

typedef struct {
    const check_target *target;
    check_worker *worker;
    const references *index;
    arena *pool;
    boot_options options;
    uint64_t site; /* the WRMSR that is being settled */
    unsigned luck; /* what is left of that budget */
    msr_write_list writes;
} search;

/* What a run shows of the site, by how much is left to find out. */
typedef enum { OTHER_MSR, SETTLED, INDEX_UNKNOWN, VALUE_UNKNOWN, BY_ARGUMENT } finding;

static finding finding_of(term index, term value)
{
    if (!term_is_constant(index))
        return index->tags & BOOT_ARGUMENT ? BY_ARGUMENT : INDEX_UNKNOWN;
    if (!msr_is_of_entry(index->value))
        return msr_is_gs_base(index->value) ? SETTLED : OTHER_MSR;
    return term_is_constant(value) ? SETTLED : value->tags & BOOT_ARGUMENT ? BY_ARGUMENT : VALUE_UNKNOWN;
}

static term without_old_msr(term original, void *context G_GNUC_UNUSED)
{
    return original->op == OP_VARIABLE && original->tags & BOOT_OLD_MSR ? term_like(original, 0) : NULL;
}

static bool only_adds_bits(term value)
{
    g_autoptr(rewriter) pass = rewriter_new(value->store, without_old_msr, NULL);
    return value->tags == BOOT_OLD_MSR && rewrite(pass, value) == term_like(value, value->ones);
}

static void record(search *all, term index, term value, uint64_t address)
{
    if (!term_is_constant(index) ||
        !(msr_is_of_entry(index->value) || (msr_is_gs_base(index->value) && term_is_constant(value))))
        return;
    const msr_write added = {(uint32_t)index->value, value->ones, value->zeros | value->ones, address,
                             only_adds_bits(value)};
    EACH(known, all->writes) {
        if (known->index == added.index && known->value == added.value && known->known == added.known)
            return;
    }
    list_add(all->target->pool, &all->writes, added);
}

static finding read_log(search *all, arena *pool, const boot_log *log, bool records)
{
    const bool met = g_hash_table_contains(log->ran, GSIZE_TO_POINTER(all->site));
    finding most = met && !log->doubt ? OTHER_MSR : INDEX_UNKNOWN;
    EACH(write, log->msrs) {
        const choice_list cases = choices_of(pool, (value_choice){write->path, {write->index, write->value}});
        EACH(each, cases) {
            if (write->address == all->site)
                most = MAX(most, finding_of(each->values[0], each->values[1]));
            if (records)
                record(all, each->values[0], each->values[1], write->through);
        }
    }
    return most;
}

/* Runs until it relies on no data that other code may change. */
static finding run_from(search *all, uint64_t start, unsigned budget, bool records)
{
    g_autoptr(arena) pool = arena_new();
    boot_data *data = boot_data_new(pool, all->target->kernel);
    all->options.is_quick = all->options.is_lean = budget < FULL_BUDGET;
    all->options.budget = budget;
    for (unsigned count = 1;; count++) {
        boot_log log = {0};
        if (count > RUN_LIMIT || budget == BLOCK_BUDGET)
            boot_data_distrust(data, (extent){0, UINT64_MAX});
        const unsigned unknown = data->unknown.count;
        boot_run(boot_state_new(data), start, &all->options, &log);
        all->luck -= budget == FULL_BUDGET ? MIN(all->luck, log.cost) : 0;
        count = log.doubt ? MAX(count, RUN_LIMIT) : count;
        const bool learnt = boot_distrust_reads(data, all->index, &log, (boot_trust){.doubts_flags = true});
        if (!learnt && unknown == data->unknown.count)
            return read_log(all, pool, &log, records);
    }
}

static finding run_block(search *all, uint64_t address, bool records)
{
    return run_from(all, references_block_start(all->index, address), BLOCK_BUDGET, records);
}

/* A run may give up, or never get to one of the instructions. The code just before those then has to do. */
static finding run_function(search *all, uint64_t function, address_list leading)
{
    finding found = run_from(all, function, GLANCE_BUDGET, true);
    if (found > SETTLED && found != BY_ARGUMENT && all->luck)
        found = run_from(all, function, FULL_BUDGET, true);
    EACH(each, leading) {
        if (found > SETTLED && code_function_start(all->target->kernel, *each) == function)
            run_block(all, *each, true);
    }
    return found;
}

/* The functions that hold those instructions which may lead to a write that matters. */
static address_list functions_to_run(search *all, address_list leading)
{
    address_list functions = {0};
    EACH(each, leading) {
        const uint64_t function = code_function_start(all->target->kernel, *each);
        references_lead_to(all->index, *each, all->options.needed);
        g_hash_table_add(all->options.needed, GSIZE_TO_POINTER(function));
        if (run_block(all, *each, false) != OTHER_MSR)
            list_include(all->pool, &functions, function);
    }
    return functions;
}

static void add_callers(search *all, address_list *leading, uint64_t function)
{
    const address_list callers = references_before(all->index, function);
    const address_list takers = references_takers(all->index, function);
    EACH(each, callers)
        list_add(all->pool, leading, *each);
    EACH(each, takers)
        g_hash_table_add(all->options.takers, GSIZE_TO_POINTER(*list_add(all->pool, leading, *each)));
}

/* Runs the function that holds the write, and then a level of callers at a time while the write is open. */
static void settle_site(search *all, uint64_t site)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    all->site = site;
    all->options.needed = arena_table(all->pool, NULL, NULL);
    all->options.takers = arena_table(all->pool, NULL, NULL);
    address_list leading = {&site, 1, 1};
    for (unsigned depth = 0; depth <= ARGUMENT_DEPTH && !solver_out_of_time(all->worker->prover); depth++) {
        const address_list functions = functions_to_run(all, leading);
        address_list callers = {0};
        EACH(function, functions) {
            const finding found = g_hash_table_add(done, GSIZE_TO_POINTER(*function))
                                      ? run_function(all, *function, leading)
                                      : SETTLED;
            if (found == BY_ARGUMENT || (found == VALUE_UNKNOWN && depth < CALLER_DEPTH && all->luck))
                add_callers(all, &callers, *function);
        }
        leading = callers;
    }
}

msr_write_list setup_boot_writes(const check_target *target, check_worker *worker, address_list functions)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(code) text = code_new(target->kernel);
    const address_list sites = scan_instructions(pool, target->kernel, "\x0f\x30", ZYDIS_MNEMONIC_WRMSR);
    if (!sites.count)
        return (msr_write_list){0};
    search all = {.target = target,
                  .worker = worker,
                  .index = references_of(worker),
                  .pool = pool,
                  .options = {.text = text, .ends_early = !functions.count},
                  .luck = LUCK_BUDGET};
    EACH(function, functions)
        run_from(&all, *function, FULL_BUDGET, true);
    for (unsigned i = 0; !functions.count && i < sites.count; i++)
        settle_site(&all, sites.at[i]);
    return all.writes;
}
