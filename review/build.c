#include "review/build.h"

typedef struct {
    const check_target *target;
    entry_record *records; /* one for each of the plan's ways, so that threads share none */
} inspection;

const char *side_name(build_side which)
{
    return which == SIDE_OLD ? "old" : "new";
}

static node *copy_routes(const entry_result *result)
{
    node *routes = node_new("routes");
    for (guint i = 0; i < result->routes->len; i++) {
        const route_result *way = &g_array_index(result->routes, route_result, i);
        node *element = node_add(routes, "route");
        node_set_hex(element, "address", way->address);
        for (obligation each = 0; each < OBLIGATION_COUNT; each++)
            node_attach(element, node_copy(way->obligations[each]));
    }
    return routes;
}

static void inspect(void *context, const entry_result *result, const entry_segments *segments)
{
    const inspection *all = context;
    if (result->entry->from_kernel)
        return;
    entry_record *record =
        &all->records[result->entry - &g_array_index(all->target->entries, entry_point, 0)];
    *record = (entry_record){
        .name = result->entry->name,
        .via = result->entry->rule.via,
        .finished = result->finished,
        .routes = copy_routes(result),
        .fast = fast_frames_of(segments->any_frame, segments->routes),
    };
    for (isolation setting = 0; setting < ISOLATION_COUNT && result->finished; setting++)
        record->costs[setting] = cost_of(segments, setting);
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
    inspection all = {target, ARENA_NEW(pool, entry_record, target->entries->len)};
    target->inspect = inspect;
    target->inspector = &all;
    const bool done = check_run(target, checked, error);
    for (guint i = 0; i < target->entries->len; i++) {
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
