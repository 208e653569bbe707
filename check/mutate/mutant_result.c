#include "check/mutate/mutant_result.h"

#include "check/mutate/outside.h"

bool mutant_result_can_tell(const entry_result *original)
{
    return original->routes->len && entry_verdict(original) == VERDICT_PROVED;
}

static const route_result *route_at(const entry_result *result, guint index)
{
    return &g_array_index(result->routes, route_result, index);
}

static void catch (node *element, verdict now, const char *by)
{
    while (element->first)
        node_remove(element->first);
    node_set(element, "result", "caught");
    node_set(element, "as", verdict_name(now));
    node_set(element, "by", by);
}

/* The first obligation that is refuted, or else why the entry is unknown. */
static const char *objection(const entry_result *result)
{
    const node *reason = node_child(result->element, "reason");
    for (guint i = 0; i < result->routes->len; i++) {
        const route_result *judged = route_at(result, i);
        reason = reason ? reason : node_child(judged->element, "reason");
        for (obligation each = 0; each < OBLIGATION_COUNT && judged->obligations[each]; each++) {
            if (node_verdict(judged->obligations[each]) == VERDICT_REFUTED)
                return obligation_id(each);
            reason = reason ? reason : node_child(judged->obligations[each], "reason");
        }
    }
    return reason ? reason->text : "no path from the entry reaches an exit";
}

/* As in a whole check, an interrupt or an entry from kernel mode need not return. */
static verdict verdict_now(const entry_result *result)
{
    const bool is_lost =
        !result->routes->len && result->entry->rule.via != VIA_INTERRUPT && !result->entry->from_kernel;
    return is_lost ? VERDICT_UNKNOWN : entry_verdict(result);
}

static bool is_recorded(const node *element, const char *name, const heading *excuse)
{
    NODE_EACH(known, element, "effect") {
        if (node_has(known, "name", name) &&
            g_strcmp0(node_get(known, "outside"), excuse ? excuse->id : NULL) == 0)
            return true;
    }
    return false;
}

/* What the solver cannot rule out is taken to differ. */
static void record_effect(mutant_result *met, segment *seg, const effect *found)
{
    if (is_recorded(met->element, found->name, NULL))
        return;
    const heading *excuse = outside_covering(seg, found);
    if (is_recorded(met->element, found->name, excuse) ||
        segment_decide(seg, found->when) == ANSWER_UNSATISFIABLE)
        return;
    node *element = node_add(met->element, "effect");
    node_set(element, "name", found->name);
    node_set(element, "entry", seg->entry->name);
    if (excuse) {
        node_set(element, "outside", excuse->id);
        g_ptr_array_add(met->premises, (void *)excuse);
    } else {
        node_set(met->element, "result", "unexplained");
    }
}

static void compare(mutant_result *met, const segment *checked, check_worker *twins)
{
    g_autoptr(segment) seg =
        segment_run(checked->target, twins, checked->entry, SEGMENT_ANY_FRAME, checked->entered);
    const GArray *effects = effects_of(seg);
    for (guint i = 0; i < effects->len; i++)
        record_effect(met, seg, &g_array_index(effects, effect, i));
    met->error = g_steal_pointer(&seg->error);
}

static void add_exits(GHashTable *reached, const entry_result *result)
{
    for (guint i = 0; i < result->routes->len; i++)
        g_hash_table_add(reached, GSIZE_TO_POINTER(route_at(result, i)->address));
}

static bool loses_exit(const GPtrArray *originals, GHashTable *reached)
{
    const guint count = g_hash_table_size(reached);
    for (guint i = 0; i < originals->len; i++)
        add_exits(reached, originals->pdata[i]);
    return g_hash_table_size(reached) > count;
}

void mutant_result_decide(mutant_result *met, const check_target *target, const GPtrArray *originals,
                          const alteration *change)
{
    g_autoptr(check_worker) worker = worker_new(target);
    g_autoptr(check_worker) twins = worker_new(target);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    code_alter(worker->text, change, false);
    code_alter(twins->text, change, true);
    node_set(met->element, "result", "harmless");
    for (guint i = 0; i < originals->len && !met->error; i++) {
        const entry_result *original = originals->pdata[i];
        if (!mutant_result_can_tell(original) ||
            !g_hash_table_contains(original->explored, GSIZE_TO_POINTER(change->original.address))) {
            add_exits(reached, original);
            continue;
        }
        entry_segments segments;
        g_autoptr(entry_result) result = entry_check(target, worker, original->entry, false, &segments);
        if (result->error) {
            met->error = g_steal_pointer(&result->error);
        } else if (verdict_now(result) != VERDICT_PROVED) {
            catch (met->element, verdict_now(result), objection(result));
            node_set(met->element, "entry", original->entry->name);
            return;
        } else {
            add_exits(reached, result);
            compare(met, segments.any_frame, twins);
        }
    }
    if (loses_exit(originals, reached))
        catch (met->element, VERDICT_UNKNOWN, "an exit is left that no entry reaches");
}
