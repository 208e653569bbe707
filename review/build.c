#include "review/build.h"

#include "check/proof/stub_family.h"
#include "check/segment/frame_layout.h"

typedef struct {
    build *own;
    entry_record *records; /* one for each of the target's entries */
    GMutex lock;           /* of the build's arena */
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

static void record_frame(entry_record *record, segment *seg)
{
    const entry_point *entry = seg->entry;
    const frame_rule *stated = layout_stated(seg);
    record->stated_frame = stated ? &stated->head : NULL;
    record->layout = *layout_first(seg);
    record->clobbers = (field_set)entry->rule.clobbers;
    record->undefined = (field_set)entry->rule.undefined | (entry_is_call(entry) ? FIELD_BIT(FIELD_RAX) : 0);
    EACH(layout, seg->layouts)
        record->unsaved |= (*layout)->unsaved;
}

static void record_ways_out(entry_record *record, const entry_result *result, const entry_report *report)
{
    record->routes = copy_routes(result, report);
    record_frame(record, result->any_frame);
    EACH(owed, result->exits)
        record->has_fast_exit |= owed->instruction != EXIT_IRETQ && owed->reached.status == GOAL_PROVED;
    record->fast = fast_frames_of(result->any_frame);
    for (isolation setting = 0; setting < ISOLATION_COUNT && entry_is_finished(result); setting++)
        record->costs[setting] = cost_of(result, setting);
}

static bool stands_for(const entry_point *entry, const installed_gate *installed)
{
    const gate *through = &installed->through;
    return entry->gate && through->type == entry->gate->through.type &&
           through->ist == entry->gate->through.ist &&
           (through->address == entry->address ||
            (entry->family && list_has(entry->family->code, through->address)));
}

/* Only INT n in user mode is taken to raise a system call's vector. */
static bool is_open_to(const installed_gate *installed, bool from_kernel)
{
    return installed->through.type != GATE_INVALID &&
           !(from_kernel && installed->through.dpl == 3 && installed->vector >= FIRST_INTERRUPT);
}

static void keep_record(build *own, entry_record *record, const entry_result *result)
{
    arena_adopt(own->pool, record->routes, (GDestroyNotify)node_free);
    if (record->fast)
        arena_adopt(own->pool, record->fast, (GDestroyNotify)fast_frames_free);
    if (record->hardening)
        arena_adopt(own->pool, record->hardening, (GDestroyNotify)measures_free);
    arena_adopt(own->pool, record->violations, (GDestroyNotify)violations_free);
    table_add_all(own->explored, result->explored);
    for (isolation setting = 0; setting < ISOLATION_COUNT; setting++)
        arena_adopt(own->pool, record->costs[setting], (GDestroyNotify)node_free);
    for (obligation each = EXIT_OBLIGATION_COUNT; each < OBLIGATION_COUNT; each++) {
        const goal *claim = entry_own_goal(result, each);
        if (goal_verdict(claim) == VERDICT_REFUTED)
            record->findings[each] = arena_printf(own->pool, "%s", claim->counterexample.finding);
    }
    EACH(each, own->target->tables.gates) {
        if (stands_for(result->entry, each) && is_open_to(each, record->from_kernel))
            list_include(own->pool, &record->vectors, each->vector);
    }
    addresses_unite(own->pool, &own->unread, result->unread);
}

static bool ends_in_callee(const segment *seg)
{
    SEGMENT_EACH(each, seg) {
        if (event_ends(each, END_NO_RETURN))
            return true;
    }
    return false;
}

static void inspect(void *context, const entry_result *result, const entry_report *report)
{
    inspection *all = context;
    const entry_point *entry = result->entry;
    entry_record *record = &all->records[entry - all->own->target->entries.at];
    *record = (entry_record){
        .name = entry->name,
        .via = entry->rule.via,
        .from_kernel = entry->from_kernel,
        .finished = entry_is_finished(result),
        .returns = result->exits.count > 0,
        .is_handed_on = entry->is_resumed || ends_in_callee(result->any_frame),
        .violations = violations_of(result),
        .hardening = entry_is_finished(result) ? measures_of(result->any_frame) : NULL,
        .vector = entry->gate ? (int)entry->gate->vector : NO_VECTOR,
    };
    if (entry->from_kernel)
        record->routes = node_new("routes");
    else
        record_ways_out(record, result, report);
    record->finished &= !term_store_exhausted(result->any_frame->store);
    g_mutex_lock(&all->lock);
    keep_record(all->own, record, result);
    g_mutex_unlock(&all->lock);
}

static bool run_check(build *own, GError **error)
{
    inspection all = {own, .records = ARENA_NEW(own->pool, entry_record, own->target->entries.count)};
    g_mutex_init(&all.lock);
    const bool done = check_run(own->target, &(entry_inspector){inspect, &all}, own->checked, error);
    g_mutex_clear(&all.lock);
    entry_record *record = all.records;
    NODE_EACH(element, own->checked, "entry") {
        record->element = element;
        g_ptr_array_add(own->entries, record++);
    }
    return done;
}

build *build_check(const char *path, const char *map_path, const check_options *options, GError **error)
{
    arena *pool = arena_new();
    g_autoptr(build) own = ARENA_NEW(pool, build, 1);
    *own = (build){pool, .target_pool = arena_new(), .entries = arena_pointers(pool),
                   .explored = arena_table(pool, NULL, NULL)};
    own->kernel = image_open(path, map_path, error);
    own->target =
        own->kernel ? check_prepare(own->target_pool, own->kernel, options, &own->checked, error) : NULL;
    if (!own->target)
        return NULL;
    arena_adopt(pool, own->checked, (GDestroyNotify)node_free);
    return run_check(own, error) ? g_steal_pointer(&own) : NULL;
}

void build_free(build *own)
{
    if (!own)
        return;
    arena_free(own->target_pool);
    g_clear_pointer(&own->kernel, image_free);
    arena_free(own->pool);
}

bool build_has_gate(const build *own, uint64_t vector, bool from_kernel)
{
    EACH(each, own->target->tables.gates) {
        if (each->vector == vector && is_open_to(each, from_kernel))
            return true;
    }
    return false;
}

const node *build_route(const entry_record *entry, const node *exit)
{
    return entry && exit ? node_find(entry->routes, "route", "address", node_get(exit, "address")) : NULL;
}

const node *build_owed(const entry_record *entry, obligation which)
{
    const node *worst = NULL;
    NODE_EACH(way, entry->routes, "route") {
        const node *judged = node_find(way, "obligation", "id", obligation_id(which));
        if (node_verdict(judged) > (worst ? node_verdict(worst) : VERDICT_NOT_APPLICABLE))
            worst = judged;
    }
    return worst;
}

field_set build_unsaved(const build *own)
{
    field_set all = 0;
    for (guint i = 0; i < own->entries->len; i++)
        all |= ((const entry_record *)own->entries->pdata[i])->unsaved;
    return all;
}
