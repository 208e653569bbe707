#include "result/check.h"

#include "check/mutate/mutation.h"
#include "check/proof/coverage.h"
#include "host/progress.h"
#include "image/details/details.h"
#include "result/assumptions.h"

/* Entries are dealt to a fixed number of worker threads, not to whichever thread is free: a solver's models
 * depend on what it was asked before, and a report must not. */
enum { WORKER_THREAD_COUNT = 2 };

typedef struct {
    const check_target *target;
    GPtrArray *results;
    unsigned number;
    check_worker *worker;
} worker_thread;

/* Interrupts share one way out, so a witness from the first of them is enough. */
static bool deserves_witness(const check_target *target, guint index)
{
    const entry_point *entry = &g_array_index(target->entries, entry_point, index);
    return entry->rule.via != VIA_INTERRUPT || index == 0 || entry[-1].rule.via != VIA_INTERRUPT ||
           target->options->entries;
}

/* An image's report shows the first counterexample of each kind, and shrinking one is slow. */
static void note_refutations(check_worker *worker, const entry_result *result)
{
    for (guint i = 0; i < result->routes->len; i++) {
        const route_result *paths = &g_array_index(result->routes, route_result, i);
        void *exit = GSIZE_TO_POINTER(paths->address);
        unsigned shown = GPOINTER_TO_UINT(g_hash_table_lookup(worker->refuted, exit));
        for (obligation each = 0; each < OBLIGATION_COUNT && paths->obligations[each]; each++)
            shown |= (unsigned)(node_verdict(paths->obligations[each]) == VERDICT_REFUTED) << each;
        g_hash_table_insert(worker->refuted, exit, GUINT_TO_POINTER(shown));
    }
}

static void *run_worker_thread(void *context)
{
    const worker_thread *own = context;
    const GArray *entries = own->target->entries;
    for (guint i = own->number; i < entries->len; i += WORKER_THREAD_COUNT) {
        const entry_point *entry = &g_array_index(entries, entry_point, i);
        progress_show("%s: entry %u of %u", image_path(own->target->kernel), i + 1, entries->len);
        own->results->pdata[i] =
            entry_check(own->target, own->worker, entry, deserves_witness(own->target, i), NULL);
        if (!own->target->inspect)
            note_refutations(own->worker, own->results->pdata[i]);
    }
    return NULL;
}

static int by_name(const void *left, const void *right)
{
    const node *a = *(const node *const *)left, *b = *(const node *const *)right;
    const int order = g_strcmp0(node_get(a, "name"), node_get(b, "name"));
    return order ? order : g_strcmp0(node_get(b, "treatment"), node_get(a, "treatment"));
}

static void merge_notes(node *report, const GPtrArray *results, const char *name)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < results->len; i++) {
        NODE_EACH(each, ((const entry_result *)results->pdata[i])->notes, name)
            g_ptr_array_add(all, each);
    }
    g_ptr_array_sort(all, by_name);
    for (guint i = 0; i < all->len; i++) {
        if (i == 0 || ((const node *)all->pdata[i])->text || by_name(&all->pdata[i - 1], &all->pdata[i]) != 0)
            node_attach(report, node_copy(all->pdata[i]));
    }
}

/* An entry from kernel mode only serves to explain exits, which are unknown if it cannot. */
static void add_entry(node *report, const entry_result *result)
{
    node *element = node_attach(report, node_copy(result->element));
    node_worsen(element, entry_verdict(result));
    if (result->finished && !result->routes->len) {
        const bool may_not_return = result->entry->rule.via == VIA_INTERRUPT || result->entry->from_kernel;
        node_set(element, "verdict", verdict_name(may_not_return ? VERDICT_NOT_APPLICABLE : VERDICT_UNKNOWN));
        node_add_text(element, "reason", "no path from it reaches an exit");
    }
    if (!result->entry->from_kernel)
        node_worsen(report, verdict_overall(node_verdict(element)));
}

static bool has_user_exit(const node *report)
{
    NODE_EACH(exit, report, "exit") {
        if (node_has(exit, "returns", "user"))
            return true;
    }
    return false;
}

static bool assemble(node *report, const check_target *target, check_worker *worker, const site_list *sites,
                     const GPtrArray *results, GError **error)
{
    g_autoptr(GPtrArray) premises = g_ptr_array_new();
    for (guint i = 0; i < results->len; i++) {
        const entry_result *result = results->pdata[i];
        if (result->error)
            return fail(error, "%s", result->error->message);
        g_ptr_array_extend(premises, result->premises, NULL, NULL);
    }
    merge_notes(report, results, "inferred");
    coverage_record(report, target, worker, sites, results, premises);
    for (guint i = 0; i < results->len; i++)
        add_entry(report, results->pdata[i]);
    merge_notes(report, results, "feature");
    merge_notes(report, results, "call");
    assumptions_record(report, target, premises);
    if (!has_user_exit(report)) {
        node_worsen(report, VERDICT_UNKNOWN);
        node_add_text(report, "reason", "%s",
                      target->entries->len
                          ? "no return to user mode was reached, so nothing was proved"
                          : "no constant write of LSTAR was found, so no entry is known; name "
                            "one with --entry, or under [entry NAME] with --profile");
    }
    return true;
}

bool check_run(const check_target *target, node *report, GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)entry_result_free);
    g_ptr_array_set_size(results, (int)target->entries->len);
    worker_thread worker_threads[WORKER_THREAD_COUNT];
    GThread *threads[WORKER_THREAD_COUNT];
    for (unsigned i = 0; i < WORKER_THREAD_COUNT; i++) {
        worker_threads[i] = (worker_thread){target, results, i, worker_new(target)};
        threads[i] = g_thread_new("entries", run_worker_thread, &worker_threads[i]);
    }
    g_autoptr(arena) pool = arena_new();
    const site_list sites = sites_find(pool, target->kernel);
    for (unsigned i = 0; i < WORKER_THREAD_COUNT; i++) {
        g_thread_join(threads[i]);
        arena_adopt(pool, worker_threads[i].worker, (GDestroyNotify)worker_free);
    }
    return assemble(report, target, worker_threads[0].worker, &sites, results, error);
}

check_target *check_prepare(arena *pool, const image *kernel, const check_options *options, node **report,
                            GError **error)
{
    check_target *target = target_new(pool, kernel, options, error);
    if (!target)
        return NULL;
    g_autoptr(node) element = node_new("image");
    node_set(element, "file", image_path(kernel));
    if (image_version(kernel))
        node_set(element, "version", image_version(kernel));
    if (target->rules->name)
        node_set(element, "profile", target->rules->name);
    g_autoptr(check_worker) worker = worker_new(target);
    if (!target_complete(target, worker, element, error))
        return NULL;
    node_set(element, "sha256", image_sha256(kernel));
    *report = g_steal_pointer(&element);
    return target;
}

node *check_image(const image *kernel, const check_options *options, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(node) report = NULL;
    const check_target *target = check_prepare(pool, kernel, options, &report, error);
    if (!target || !check_run(target, report, error))
        return NULL;
    return !options->mutate || mutation_run(target, report, error) ? g_steal_pointer(&report) : NULL;
}
