#include "check/mutate/mutant_result.h"

#include "check/mutate/outside.h"

bool fate_can_tell(const entry_result *original)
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
        !result->routes->len && result->way->rule.via != VIA_INTERRUPT && !result->way->from_kernel;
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
static void record_effect(fate *met, trial *run, const effect *found)
{
    if (is_recorded(met->element, found->name, NULL))
        return;
    const heading *excuse = outside_covering(run, found);
    if (is_recorded(met->element, found->name, excuse) ||
        trial_decide(run, found->when) == ANSWER_UNSATISFIABLE)
        return;
    node *element = node_add(met->element, "effect");
    node_set(element, "name", found->name);
    node_set(element, "entry", run->way->name);
    if (excuse) {
        node_set(element, "outside", excuse->id);
        g_ptr_array_add(met->relied, (void *)excuse);
    } else {
        node_set(met->element, "result", "unexplained");
    }
}

static void compare(fate *met, const trial *checked, workshop *twins)
{
    g_autoptr(trial) run = trial_run(checked->course, twins, checked->way, TRIAL_ANY_FRAME, checked->entered);
    const GArray *effects = effects_of(run);
    for (guint i = 0; i < effects->len; i++)
        record_effect(met, run, &g_array_index(effects, effect, i));
    met->error = g_steal_pointer(&run->error);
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

void fate_decide(fate *met, const plan *course, const GPtrArray *originals, const alteration *change)
{
    g_autoptr(workshop) shop = workshop_new(course);
    g_autoptr(workshop) twins = workshop_new(course);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    code_alter(shop->text, change, false);
    code_alter(twins->text, change, true);
    node_set(met->element, "result", "harmless");
    for (guint i = 0; i < originals->len && !met->error; i++) {
        const entry_result *original = originals->pdata[i];
        if (!fate_can_tell(original) ||
            !g_hash_table_contains(original->explored, GSIZE_TO_POINTER(change->original.address))) {
            add_exits(reached, original);
            continue;
        }
        entry_trials trials;
        g_autoptr(entry_result) result = entry_check(course, shop, original->way, false, &trials);
        if (result->error) {
            met->error = g_steal_pointer(&result->error);
        } else if (verdict_now(result) != VERDICT_PROVED) {
            catch (met->element, verdict_now(result), objection(result));
            node_set(met->element, "entry", original->way->name);
            return;
        } else {
            add_exits(reached, result);
            compare(met, trials.any_frame, twins);
        }
    }
    if (loses_exit(originals, reached))
        catch (met->element, VERDICT_UNKNOWN, "an exit is left that no entry reaches");
}
