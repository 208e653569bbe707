#include "check/mutate/mutation.h"

#include "check/explain/place.h"
#include "check/infer/refine.h"
#include "check/mutate/mutant.h"
#include "check/mutate/mutant_result.h"
#include "check/mutate/mutation_scope.h"
#include "check/mutate/outside.h"
#include "exec/text/instruction_text.h"
#include "host/progress.h"
#include "spec/text/profile_text.h"

typedef struct {
    const check_target *target;
    entry_result_list originals;
    instruction_list scope;
    alteration_list mutants;
    mutant_result *mutant_results;
} campaign;

static void check_originals(arena *pool, campaign *all)
{
    g_autoptr(check_worker) worker = worker_new(all->target);
    EACH(entry, all->target->entries) {
        entry_result *result = refine_entry(all->target, worker, entry);
        if (mutant_result_can_tell(result) && !entry->from_kernel)
            mutation_scope_extend(pool, &all->scope, result->any_frame);
        entry_result_drop_segments(result);
        list_add(pool, &all->originals, arena_adopt(pool, result, (GDestroyNotify)entry_result_free));
    }
}

static void try_mutant(void *job, void *context)
{
    const campaign *all = context;
    mutant_result *met = job;
    const unsigned index = (unsigned)(met - all->mutant_results);
    progress_show("%s: mutant %u of %u", image_path(all->target->kernel), index + 1, all->mutants.count);
    /* Each mutant has the time limit to itself. */
    const check_options options = check_options_from_now(all->target->options);
    check_target timed = *all->target;
    timed.options = &options;
    mutant_result_decide(met, &timed, all->originals, &all->mutants.at[index]);
}

static node *add_mutant(node *mutation, const check_target *target, const alteration *change)
{
    node *element = node_add(mutation, "mutant");
    g_autofree char *before = instruction_text(&change->original);
    g_autofree char *after = mutant_describe(change);
    place_record(target, element, change->original.address, true);
    node_set(element, "instruction", before);
    node_set(element, "change", after);
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (unsigned i = 0; i < change->altered.decoded.length; i++)
        g_string_append_printf(bytes, "%02x", change->altered.bytes[i]);
    node_set(element, "bytes", bytes->str);
    return element;
}

static void try_all(campaign *all, node *mutation, arena *pool)
{
    all->mutant_results = ARENA_NEW(pool, mutant_result, all->mutants.count);
    const uint64_t jobs = all->target->options->jobs;
    const int threads = (int)(jobs ? MIN(jobs, G_MAXINT) : g_get_num_processors());
    GThreadPool *workers = g_thread_pool_new(try_mutant, all, threads, FALSE, NULL);
    for (unsigned i = 0; i < all->mutants.count; i++) {
        all->mutant_results[i].element = add_mutant(mutation, all->target, &all->mutants.at[i]);
        all->mutant_results[i].pool = arena_adopt(pool, arena_new(), (GDestroyNotify)arena_free);
        g_thread_pool_push(workers, &all->mutant_results[i], NULL);
    }
    g_thread_pool_free(workers, FALSE, TRUE);
}

static bool explains_any(const campaign *all, const heading *head)
{
    for (const mutant_result *each = all->mutant_results; each < all->mutant_results + all->mutants.count;
         each++) {
        if (!node_has(each->element, "result", "caught") && list_has(each->premises, head))
            return true;
    }
    return false;
}

static void add_outside(const campaign *all, node *mutation, const heading *head)
{
    if (!explains_any(all, head))
        return;
    node *element = node_add(mutation, "outside");
    node_set(element, "id", head->id);
    node_set(element, "source", head->built_in ? "built-in" : "profile");
    node_set(element, "reason", head->reason);
    if (head->section)
        node_set_text(element, profile_describe(all->target->pool, head));
}

static void total_up(const campaign *all, node *mutation)
{
    static const char *const RESULTS[] = {"caught", "harmless", "unexplained"};
    node_set_count(mutation, "tried", all->mutants.count);
    for (size_t i = 0; i < G_N_ELEMENTS(RESULTS); i++) {
        unsigned count = 0;
        NODE_EACH(each, mutation, "mutant")
            count += node_has(each, "result", RESULTS[i]);
        node_set_count(mutation, RESULTS[i], count);
    }
    node_set_count(mutation, "instructions", all->scope.count);
    if (!all->mutants.count)
        node_add_text(mutation, "reason", "no entry is proved, so no fault could show");
    node_worsen(mutation, all->mutants.count && !node_number(mutation, "unexplained") ? VERDICT_PROVED
                                                                                      : VERDICT_UNKNOWN);
}

bool mutation_run(const check_target *target, node *report, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    /* Most of what a mutant asks, the original or another mutant has asked. */
    g_autoptr(query_cache) answers = query_cache_new();
    check_options options = check_options_from_now(target->options);
    options.solving.answers = answers;
    check_target cached = *target;
    cached.options = &options;
    campaign all = {.target = &cached};
    check_originals(pool, &all);
    EACH(original, all.scope)
        mutants_of(pool, original, &all.mutants);
    node *mutation = node_add(report, "mutation");
    try_all(&all, mutation, pool);

    const GError *first = NULL;
    for (unsigned i = all.mutants.count; i-- > 0;) {
        if (all.mutant_results[i].error)
            first = arena_adopt(pool, all.mutant_results[i].error, (GDestroyNotify)g_error_free);
    }
    if (first)
        return fail(error, "%s", first->message);
    EACH(stated, target->rules->outsides)
        add_outside(&all, mutation, &stated->head);
    add_outside(&all, mutation, &OUTSIDE_CLOBBERS);
    total_up(&all, mutation);
    node_worsen(report, node_verdict(mutation));
    return true;
}
