#include "review/build.h"

typedef struct {
    const check_target *target;
    entry_record *records; /* one for each of the target's entries, so that threads share none */
} inspection;

const char *side_name(build_side which)
{
    return which == SIDE_OLD ? "old" : "new";
}

static node *copy_routes(const entry_result *result, const entry_report *report)
{
    node *routes = node_new("routes");
    for (unsigned i = 0; i < result->exits.count; i++) {
        node *element = node_add(routes, "route");
        node_set_hex(element, "address", result->exits.at[i].address);
        for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++)
            node_attach(element, node_copy(report->routes.at[i].obligations[each]));
    }
    return routes;
}

static void inspect(void *context, const entry_result *result, const entry_report *report)
{
    const inspection *all = context;
    if (result->entry->from_kernel)
        return;
    entry_record *record = &all->records[result->entry - all->target->entries.at];
    *record = (entry_record){
        .name = result->entry->name,
        .via = result->entry->rule.via,
        .finished = entry_is_finished(result),
        .routes = copy_routes(result, report),
        .fast = fast_frames_of(result->any_frame),
    };
    for (isolation setting = 0; setting < ISOLATION_COUNT && entry_is_finished(result); setting++)
        record->costs[setting] = cost_of(result, setting);
}

static void adopt_record(build *own, entry_record *record)
{
    record->name = arena_printf(own->pool, "%s", record->name);
    arena_adopt(own->pool, record->routes, (GDestroyNotify)node_free);
    arena_adopt(own->pool, record->fast, (GDestroyNotify)fast_frames_free);
    for (isolation setting = 0; setting < ISOLATION_COUNT; setting++)
        arena_adopt(own->pool, record->costs[setting], (GDestroyNotify)node_free);
    g_ptr_array_add(own->entries, record);
}

build *build_check(const char *path, const check_options *options, GError **error)
{
    g_autoptr(image) kernel = image_open(path, NULL, error);
    g_autoptr(arena) scratch = arena_new();
    node *checked = NULL;
    check_target *target = kernel ? check_prepare(scratch, kernel, options, &checked, error) : NULL;
    if (!target)
        return NULL;
    arena *pool = arena_new();
    g_autoptr(build) own = ARENA_NEW(pool, build, 1);
    *own = (build){pool, arena_adopt(pool, checked, (GDestroyNotify)node_free), target->facts,
                   arena_pointers(pool)};
    inspection all = {target, ARENA_NEW(pool, entry_record, target->entries.count)};
    const bool done = check_run(target, &(entry_inspector){inspect, &all}, checked, error);
    for (guint i = 0; i < target->entries.count; i++) {
        if (all.records[i].name)
            adopt_record(own, &all.records[i]);
    }
    return done ? g_steal_pointer(&own) : NULL;
}

void build_free(build *own)
{
    if (own)
        arena_free(own->pool);
}

const node *build_route(const entry_record *entry, const node *exit)
{
    return entry && exit ? node_find(entry->routes, "route", "address", node_get(exit, "address")) : NULL;
}
