#include "check/mutate/mutation.h"

#include "check/explain/place.h"
#include "check/mutate/mutant.h"
#include "check/mutate/mutant_result.h"
#include "check/mutate/mutation_scope.h"
#include "check/mutate/outside_built_in.h"
#include "exec/text/instruction_text.h"
#include "host/progress.h"
#include "spec/text/profile_text.h"

/* An instruction that is in several counts for the first. */
typedef enum { PART_EXIT, PART_ENTRY, PART_KERNEL_RETURN, PART_COUNT } part;
static const char *const PART_NAMES[] = {"exit", "entry", "kernel-return"};

typedef struct {
    const check_target *target;
    check_worker *prover;
    baseline_list originals;
    event_baseline events;
    instruction_list scope[PART_COUNT];
    unsigned instructions;
    LIST(part) parts; /* of each mutant */
    alteration_list mutants;
    mutant_result *mutant_results;
} campaign;

/* Code that also leads to user mode is mutated only from the exit decision on. */
static void add_scope(arena *pool, campaign *all, const baseline *original, GHashTable *of_user)
{
    const segment *seg = original->result->any_frame;
    if (g_hash_table_size(original->way_in))
        mutation_scope_add_way_in(pool, &all->scope[PART_ENTRY], seg);
    if (seg->entry->from_kernel)
        mutation_scope_add_way_back(pool, &all->scope[PART_KERNEL_RETURN], seg, of_user);
    else
        mutation_scope_add_exits(pool, &all->scope[PART_EXIT], seg);
}

static void check_originals(arena *pool, campaign *all, bool from_kernel, GHashTable *of_user)
{
    EACH(entry, all->target->entries) {
        if (entry->from_kernel != from_kernel)
            continue;
        const baseline *original =
            list_add(pool, &all->originals, baseline_of(pool, all->target, all->prover, entry));
        if (baseline_can_tell(original))
            add_scope(pool, all, original, of_user);
        SEGMENT_EACH(each, original->result->any_frame) {
            if (!from_kernel && each->kind == EVENT_STEP)
                g_hash_table_add(of_user, GSIZE_TO_POINTER(each->at->address));
        }
        interference_survey(original->result);
        entry_result_drop_segments(original->result);
    }
}

typedef struct {
    arena *pool;
    GHashTable *of_user, *code;
    GHashTable *near; /* in a large image, deeper code is C that all the kernel shares, such as memcpy */
    instruction_list scope[PART_COUNT];
} event_scope;

static void see_event(void *context, const segment *seg)
{
    event_scope *seen = context;
    mutation_scope_add_way_in(seen->pool, &seen->scope[PART_ENTRY], seg);
    mutation_scope_add_way_back(seen->pool, &seen->scope[PART_KERNEL_RETURN], seg, seen->of_user);
    SEGMENT_EACH(each, seg) {
        if (each->kind != EVENT_STEP)
            continue;
        g_hash_table_add(seen->code, GSIZE_TO_POINTER(each->at->address));
        if (each->depth <= 1 || !seg->target->is_large)
            g_hash_table_add(seen->near, GSIZE_TO_POINTER(each->at->address));
    }
}

static bool is_in_scope(const campaign *all, part end, const instruction *decoded)
{
    for (part which = 0; which < end; which++) {
        if (mutation_scope_has(&all->scope[which], decoded))
            return true;
    }
    return false;
}

/* Some instructions run only for an event inside entry or exit code, as a paranoid SWAPGS does. */
static void check_events(arena *pool, campaign *all, GHashTable *of_user)
{
    g_autoptr(arena) brief = arena_new();
    event_scope seen = {pool, of_user, arena_table(pool, NULL, NULL), .near = arena_table(pool, NULL, NULL)};
    const entry_result_list results =
        events_prove(brief, all->target, all->prover, all->originals, 0, (run_watcher){see_event, &seen});
    all->events = (event_baseline){results.count && !events_objector(all->target, results), seen.code,
                                   arena_table(pool, NULL, NULL)};
    for (part which = 0; which < PART_COUNT && all->events.hold; which++) {
        EACH(each, seen.scope[which]) {
            if (is_in_scope(all, PART_COUNT, each) ||
                !g_hash_table_contains(seen.near, GSIZE_TO_POINTER(each->address)))
                continue;
            list_add(pool, &all->scope[which], *each);
            g_hash_table_add(all->events.own, GSIZE_TO_POINTER(each->address));
        }
    }
}

static void list_mutants(arena *pool, campaign *all)
{
    g_autoptr(GHashTable) of_user = g_hash_table_new(NULL, NULL);
    check_originals(pool, all, false, of_user);
    check_originals(pool, all, true, of_user);
    if (all->target->interfering)
        check_events(pool, all, of_user);
    for (part which = 0; which < PART_COUNT; which++) {
        EACH(original, all->scope[which]) {
            const bool is_new = !is_in_scope(all, which, original);
            if (is_new)
                mutants_of(pool, original, &all->mutants);
            all->instructions += is_new;
        }
        while (all->parts.count < all->mutants.count)
            list_add(pool, &all->parts, which);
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
    mutant_result_decide(met, &timed, all->originals, &all->events, all->prover, &all->mutants.at[index]);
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
    for (unsigned i = 0; i < change->altered.length; i++)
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
        node_set(all->mutant_results[i].element, "part", PART_NAMES[all->parts.at[i]]);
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
    node_set_count(mutation, "instructions", all->instructions);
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
    g_autoptr(check_worker) prover = worker_new(&cached);
    campaign all = {.target = &cached, .prover = prover};
    list_mutants(pool, &all);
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
    for (unsigned i = 0; i < OUTSIDE_BUILT_IN_COUNT; i++)
        add_outside(&all, mutation, &OUTSIDE_BUILT_IN[i]);
    total_up(&all, mutation);
    node_worsen(report, node_verdict(mutation));
    return true;
}
