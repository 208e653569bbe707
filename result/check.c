#include "result/check.h"

#include "check/mutate/mutation.h"
#include "check/proof/coverage.h"
#include "host/progress.h"
#include "result/assumptions.h"

/* Entries are dealt to a fixed number of lanes, not to whichever thread is free: a solver's models depend on
 * what it was asked before, and a report must not. */
enum { LANE_COUNT = 2 };

typedef struct {
    const plan *course;
    GPtrArray *results;
    unsigned number;
    workshop *shop;
} lane;

/* Interrupts share one way out, so a witness from the first of them is enough. */
static bool deserves_witness(const plan *course, guint index)
{
    const way_in *way = &g_array_index(course->ways, way_in, index);
    return way->rule.via != VIA_INTERRUPT || index == 0 || way[-1].rule.via != VIA_INTERRUPT ||
           course->options->entries;
}

/* An image's report shows the first counterexample of each kind, and shrinking one is slow. */
static void note_refutations(workshop *shop, const entry_result *result)
{
    for (guint i = 0; i < result->routes->len; i++) {
        const route_result *way = &g_array_index(result->routes, route_result, i);
        void *exit = GSIZE_TO_POINTER(way->address);
        unsigned shown = GPOINTER_TO_UINT(g_hash_table_lookup(shop->refuted, exit));
        for (obligation each = 0; each < OBLIGATION_COUNT && way->obligations[each]; each++)
            shown |= (unsigned)(node_verdict(way->obligations[each]) == VERDICT_REFUTED) << each;
        g_hash_table_insert(shop->refuted, exit, GUINT_TO_POINTER(shown));
    }
}

static void *run_lane(void *context)
{
    const lane *own = context;
    const GArray *ways = own->course->ways;
    for (guint i = own->number; i < ways->len; i += LANE_COUNT) {
        const way_in *way = &g_array_index(ways, way_in, i);
        progress_show("%s: entry %u of %u", image_path(own->course->kernel), i + 1, ways->len);
        own->results->pdata[i] =
            entry_check(own->course, own->shop, way, deserves_witness(own->course, i), NULL);
        if (!own->course->inspect)
            note_refutations(own->shop, own->results->pdata[i]);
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
        const bool may_not_return = result->way->rule.via == VIA_INTERRUPT || result->way->from_kernel;
        node_set(element, "verdict", verdict_name(may_not_return ? VERDICT_NOT_APPLICABLE : VERDICT_UNKNOWN));
        node_add_text(element, "reason", "no path from it reaches an exit");
    }
    if (!result->way->from_kernel)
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

static bool assemble(node *report, const plan *course, workshop *shop, const site_list *sites,
                     const GPtrArray *results, GError **error)
{
    g_autoptr(GPtrArray) relied = g_ptr_array_new();
    for (guint i = 0; i < results->len; i++) {
        const entry_result *result = results->pdata[i];
        if (result->error)
            return fail(error, "%s", result->error->message);
        g_ptr_array_extend(relied, result->relied, NULL, NULL);
    }
    merge_notes(report, results, "inferred");
    account_for_exits(report, course, shop, sites, results, relied);
    for (guint i = 0; i < results->len; i++)
        add_entry(report, results->pdata[i]);
    merge_notes(report, results, "feature");
    merge_notes(report, results, "call");
    assumptions_record(report, course, relied);
    if (!has_user_exit(report)) {
        node_worsen(report, VERDICT_UNKNOWN);
        node_add_text(report, "reason", "%s",
                      course->ways->len ? "no return to user mode was reached, so nothing was proved"
                                        : "no constant write of LSTAR was found, so no entry is known; name "
                                          "one with --entry, or under [entry NAME] with --profile");
    }
    return true;
}

bool check_run(const plan *course, node *report, GError **error)
{
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)entry_result_free);
    g_ptr_array_set_size(results, (int)course->ways->len);
    lane lanes[LANE_COUNT];
    GThread *threads[LANE_COUNT];
    for (unsigned i = 0; i < LANE_COUNT; i++) {
        lanes[i] = (lane){course, results, i, workshop_new(course)};
        threads[i] = g_thread_new("entries", run_lane, &lanes[i]);
    }
    g_autoptr(arena) pool = arena_new();
    const site_list sites = sites_find(pool, course->kernel);
    for (unsigned i = 0; i < LANE_COUNT; i++) {
        g_thread_join(threads[i]);
        arena_adopt(pool, lanes[i].shop, (GDestroyNotify)workshop_free);
    }
    return assemble(report, course, lanes[0].shop, &sites, results, error);
}

plan *check_prepare(arena *pool, const image *kernel, const check_options *options, node **report,
                    GError **error)
{
    plan *course = plan_new(pool, kernel, options, error);
    if (!course)
        return NULL;
    g_autoptr(node) element = node_new("image");
    node_set(element, "file", image_path(kernel));
    if (image_version(kernel))
        node_set(element, "version", image_version(kernel));
    if (course->rules->name)
        node_set(element, "profile", course->rules->name);
    g_autoptr(workshop) shop = workshop_new(course);
    if (!plan_complete(course, shop, element, error))
        return NULL;
    node_set(element, "sha256", image_sha256(kernel));
    *report = g_steal_pointer(&element);
    return course;
}

node *check_image(const image *kernel, const check_options *options, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(node) report = NULL;
    const plan *course = check_prepare(pool, kernel, options, &report, error);
    if (!course || !check_run(course, report, error))
        return NULL;
    return !options->mutate || mutation_run(course, report, error) ? g_steal_pointer(&report) : NULL;
}
