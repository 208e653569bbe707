#include "result/check.h"

#include "base/task.h"
#include "check/infer/refine.h"
#include "check/infer/setup.h"
#include "check/infer/shared_exit.h"
#include "check/mutate/mutation.h"
#include "check/proof/interference.h"
#include "check/segment/target_read.h"
#include "host/progress.h"
#include "image/details/details.h"
#include "result/assumptions.h"
#include "result/exits.h"
#include "result/pictures.h"
#include "result/time_spent.h"
#include "result/used_premises.h"

typedef struct {
    const check_target *target;
    const entry_inspector *inspector;
    entry_result_list results;
    const entry_report **reports;
    address_list served;         /* the numbers of the entries that may share a cut point */
    const cut_point *cut;        /* or NULL */
    const entry_result *pioneer; /* the entry that it was proposed from */
    GMutex *cut_lock;            /* held until those two are settled */
} image_check;

typedef struct {
    const image_check *all;
    unsigned number;
    check_worker *worker;
    GHashTable *shown, *drawn;
} worker_thread;

/* The sweep for exits needs only the image, so it runs beside whatever comes first. */
typedef struct {
    arena *pool;
    const image *kernel;
    task *running;
    site_list found;
} site_search;

static void find_sites(void *context)
{
    site_search *search = context;
    search->found = sites_find(search->pool, search->kernel);
}

static site_list site_search_finish(const site_search *search)
{
    task_wait(search->running);
    return search->found;
}

static site_search *site_search_start(arena *pool, const image *kernel)
{
    site_search *search = ARENA_NEW(pool, site_search, 1);
    *search = (site_search){.pool = arena_adopt(pool, arena_new(), (GDestroyNotify)arena_free), kernel};
    search->running = task_start(pool, "sites", find_sites, search);
    return search;
}

/* Interrupts share one way out, so a witness from the first of them is enough. */
static bool deserves_witness(const check_target *target, const entry_point *entry)
{
    return entry->rule.via != VIA_INTERRUPT || entry == target->entries.at ||
           entry[-1].rule.via != VIA_INTERRUPT || target->options->entries;
}

/* A witness, and whoever inspects the entry, need its paths whole. */
static void report_entry(const worker_thread *own, unsigned index)
{
    const image_check *all = own->all;
    entry_result *result = all->results.at[index];
    const bool in_full = deserves_witness(all->target, result->entry);
    if (result->error)
        return;
    all->reports[index] = entry_report_of(result, in_full, all->inspector ? NULL : own->shown);
    if (!all->target->options->is_brief)
        pictures_draw(all->reports[index]->element, result, own->drawn);
    if (all->inspector)
        all->inspector->inspect(all->inspector->context, result, all->reports[index]);
}

/* The result keeps its segments. */
static entry_result *prove_entry(const worker_thread *own, unsigned index)
{
    const image_check *all = own->all;
    const entry_point *entry = &all->target->entries.at[index];
    progress_show("%s: entry %u of %u, %s", image_path(all->target->kernel), index + 1, all->results.count,
                  entry->name);
    const gint64 start = g_get_monotonic_time();
    entry_result *result = cut_serves(all->target, entry) && all->cut && !deserves_witness(all->target, entry)
                               ? shared_exit_prove(all->target, own->worker, entry, all->cut, all->pioneer)
                               : NULL;
    if (!result) {
        const gint64 wasted = g_get_monotonic_time() - start;
        result = refine_entry(all->target, own->worker, entry);
        result->exploring += wasted;
    }
    all->results.at[index] = result;
    interference_survey(result);
    return result;
}

/* The gates that can interrupt the others are reported last. */
static void prove_interference(arena *pool, const worker_thread *own)
{
    const image_check *all = own->all;
    EACH(result, all->results) {
        if ((*result)->error)
            return;
    }
    interference_prove(pool, all->target, all->results, (run_watcher){0});
    for (unsigned i = 0; i < all->results.count; i++) {
        if (interference_concerns(all->target, all->results.at[i]->entry))
            report_entry(own, i);
    }
}

static address_list served_entries(arena *pool, const check_target *target)
{
    address_list served = {0};
    for (unsigned i = 0; i < target->entries.count; i++) {
        if (cut_serves(target, &target->entries.at[i]))
            list_add(pool, &served, i);
    }
    return served.count < 2 ? (address_list){0} : served;
}

/* The first interrupts are run whole: one for the cut point, and up to the first that does the exit work. */
static void find_cut_point(arena *pool, image_check *all, const worker_thread *own)
{
    enum { MOST_PIONEERS = 3 };
    const address_list served = all->served;
    if (!served.count)
        return;
    cut_point *cut = NULL;
    bool is_settled = false;
    for (unsigned i = 0; i < MIN(served.count - 1, MOST_PIONEERS) && !is_settled; i++) {
        entry_result *pioneer = prove_entry(own, (unsigned)served.at[i]);
        report_entry(own, (unsigned)served.at[i]);
        cut = i ? cut : shared_exit_find(pool, pioneer);
        is_settled = !cut || shared_exit_find_work(pool, cut, pioneer);
        entry_result_drop_segments(pioneer);
    }
    all->pioneer = all->results.at[served.at[0]];
    all->cut = cut;
}

static bool has_cut_point(const image_check *all)
{
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(all->cut_lock);
    return all->cut;
}

/* A thread reads code for itself, so entries that share theirs go to one: the system calls to the first, and
 * the interrupts that end at the cut point to the second. The events from kernel mode are run again, side by
 * side, by the threads that they were dealt to. */
static unsigned thread_of(const image_check *all, unsigned index)
{
    const entry_point *entry = &all->target->entries.at[index];
    if (all->inspector || interference_concerns(all->target, entry))
        return index % CHECK_THREADS;
    if (entry->from_kernel || (entry_is_fast(entry) && all->served.count))
        return 0;
    return cut_serves(all->target, entry) && has_cut_point(all) ? 1 : index % CHECK_THREADS;
}

static void prove_share(const worker_thread *own, bool from_kernel)
{
    for (unsigned i = 0; i < own->all->results.count; i++) {
        if (own->all->target->entries.at[i].from_kernel != from_kernel ||
            thread_of(own->all, i) != own->number)
            continue;
        entry_result *result = own->all->results.at[i] ? NULL : prove_entry(own, i);
        if (!result || interference_concerns(own->all->target, result->entry))
            continue;
        report_entry(own, i);
        entry_result_drop_segments(result);
    }
}

/* Entries from user mode begin with the same late callees, and one thread would wait while the other reads
 * them. */
static void run_worker_thread(void *context)
{
    const worker_thread *own = context;
    prove_share(own, own->number == 0);
    prove_share(own, own->number != 0);
}

static int by_name(const void *left, const void *right)
{
    const node *a = *(const node *const *)left, *b = *(const node *const *)right;
    const int order = g_strcmp0(node_get(a, "name"), node_get(b, "name"));
    if (!order && node_has(a, "name", "interrupts"))
        return g_strcmp0(a->text, b->text);
    return order ? order : g_strcmp0(node_get(b, "treatment"), node_get(a, "treatment"));
}

static void merge_notes(node *report, const image_check *all, const char *name)
{
    g_autoptr(arena) pool = arena_new();
    LIST(const node *) notes = {0};
    for (unsigned i = 0; i < all->results.count; i++) {
        NODE_EACH(each, all->reports[i]->notes, name)
            list_add(pool, &notes, each);
    }
    list_sort(notes, by_name);
    EACH(each, notes) {
        if (each == notes.at || g_strcmp0(each[-1]->text, (*each)->text) != 0 || by_name(each - 1, each) != 0)
            node_attach(report, node_copy(*each));
    }
}

static void note_cut_point(node *report, const image_check *all)
{
    unsigned sharing = 0;
    EACH(result, all->results)
        sharing += (*result)->onward != NULL;
    if (sharing)
        node_set(node_add_text(report, "inferred",
                               "%s: the code from there on was proved once for %u of the entries",
                               all->cut->start.name, sharing),
                 "name", "cut-point");
    for (unsigned i = 0; sharing && i < all->cut->contracts.count; i++)
        node_set(node_add_text(report, "inferred",
                               "%s: its contract was proved once for the entries that end at the cut point",
                               all->cut->contracts.at[i]->start.name),
                 "name", "contract");
}

static void explain_no_exit(node *report, const check_target *target)
{
    node_add_text(
        report, "reason", "%s",
        target->entries.count
            ? "no return to user mode was reached, so nothing was proved"
            : "no constant write of LSTAR was found, so no entry is known; name "
              "one with --entry, or under [entry NAME] with --profile (`exitproof init` drafts that)");
}

static bool assemble(node *report, const image_check *all, check_worker *worker, site_list sites,
                     GError **error)
{
    EACH(result, all->results) {
        if ((*result)->error)
            return fail(error, "%s", (*result)->error->message);
    }
    const ledger *whole = ledger_of(all->target, worker, sites, all->results);
    node_worsen(report, ledger_verdict(whole));
    merge_notes(report, all, "inferred");
    note_cut_point(report, all);
    exits_record(report, whole, all->reports);
    for (unsigned i = 0; i < all->results.count; i++)
        node_attach(report, node_copy(all->reports[i]->element));
    if (!all->target->options->is_brief)
        pictures_merge(report);
    merge_notes(report, all, "feature");
    merge_notes(report, all, "call");
    assumptions_record(report, whole);
    used_premises_record(report, whole);
    if (ledger_lacks_gates(whole))
        node_add_text(report, "reason",
                      "the IDT may have gates that no run covers: %s; name them in a profile, under [entry "
                      "NAME] with `via = interrupt`, which `exitproof init` drafts",
                      all->target->tables.doubt);
    if (solver_out_of_time(worker->prover) && ledger_verdict(whole) != VERDICT_PROVED)
        time_spent_record(report, whole);
    else if (!ledger_has_user_exit(whole))
        explain_no_exit(report, all->target);
    if (ledger_verdict(whole) == VERDICT_UNKNOWN && !target_symbols(all->target, "*").count)
        node_add_text(
            report, "reason",
            "the image has no symbols, so neither its kind nor its functions are known; --map supplies them");
    return true;
}

/* `seasoned` is a worker that has read some of the code already; or NULL. */
static bool check_entries(const check_target *target, const entry_inspector *inspector, site_search *sites,
                          check_worker *seasoned, node *report, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    const unsigned count = target->entries.count;
    image_check all = {target,
                       inspector,
                       {ARENA_NEW(pool, entry_result *, count), count, count},
                       .reports = ARENA_NEW(pool, const entry_report *, count),
                       .served = inspector ? (address_list){0} : served_entries(pool, target),
                       .cut_lock = ARENA_NEW(pool, GMutex, 1)};
    worker_thread own[CHECK_THREADS];
    for (unsigned i = 0; i < CHECK_THREADS; i++)
        own[i] = (worker_thread){
            &all, i,
            seasoned && i == 1 ? seasoned
                               : arena_adopt(pool, worker_new(target), (GDestroyNotify)worker_free),
            arena_table(pool, NULL, NULL),
            arena_adopt(pool, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        (GDestroyNotify)g_hash_table_unref)};
    worker_learn_all(own[0].worker, own[1].worker);
    /* The other thread begins with the entries from kernel mode, which need no cut point. */
    g_mutex_lock(all.cut_lock);
    task *other = task_start(pool, "entries", run_worker_thread, &own[0]);
    find_cut_point(pool, &all, &own[1]);
    g_mutex_unlock(all.cut_lock);
    run_worker_thread(&own[1]);
    task_wait(other);
    if (target->interfering)
        prove_interference(pool, &own[0]);
    EACH(result, all.results)
        arena_adopt(pool, *result, (GDestroyNotify)entry_result_free);
    return assemble(report, &all, own[0].worker, site_search_finish(sites), error);
}

bool check_run(const check_target *target, const entry_inspector *inspector, node *report, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    return check_entries(target, inspector, site_search_start(pool, target->kernel), NULL, report, error);
}

static check_target *prepare(arena *pool, const image *kernel, const check_options *options,
                             check_worker **worker, node **report, GError **error)
{
    check_options *timed = ARENA_NEW(pool, check_options, 1);
    *timed = check_options_from_now(options);
    if (!timed->solving.answers)
        timed->solving.answers = arena_adopt(pool, query_cache_new(), (GDestroyNotify)query_cache_free);
    check_target *target = target_new(pool, kernel, timed, error);
    if (!target)
        return NULL;
    progress_show("%s: finding the entries", image_path(kernel));
    *worker = worker_new(target);
    if (!setup_complete(target, *worker, error))
        return NULL;
    /* How a callee is treated depends on what has been found since. */
    g_hash_table_remove_all((*worker)->callees);
    node *element = *report = node_new("image");
    node_set(element, "file", image_path(kernel));
    if (image_version(kernel))
        node_set(element, "version", image_version(kernel));
    if (target->rules->name)
        node_set(element, "profile", target->rules->name);
    node_set(element, "sha256", image_sha256(kernel));
    EACH(each, target->inferred)
        node_set(node_add_text(element, "inferred", "%s", each->text), "name", each->name);
    return target;
}

check_target *check_prepare(arena *pool, const image *kernel, const check_options *options, node **report,
                            GError **error)
{
    g_autoptr(check_worker) worker = NULL;
    return prepare(pool, kernel, options, &worker, report, error);
}

node *check_image(const image *kernel, const check_options *options, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(node) report = NULL;
    site_search *sites = site_search_start(pool, kernel);
    g_autoptr(check_worker) worker = NULL;
    const check_target *target = prepare(pool, kernel, options, &worker, &report, error);
    if (!target || !check_entries(target, NULL, sites, worker, report, error))
        return NULL;
    return !options->mutate || mutation_run(target, report, error) ? g_steal_pointer(&report) : NULL;
}
