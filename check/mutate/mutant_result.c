#include "check/mutate/mutant_result.h"

#include "check/explain/place.h"
#include "check/infer/refine.h"
#include "check/mutate/effect_search.h"
#include "check/mutate/outside.h"
#include "check/proof/run.h"

bool mutant_result_can_tell(const entry_result *original)
{
    return original->exits.count && entry_verdict(original) == VERDICT_PROVED;
}

static void record_catch(node *element, verdict now, const char *by)
{
    while (element->first)
        node_remove(element->first);
    node_set(element, "result", "caught");
    node_set(element, "as", verdict_name(now));
    node_set(element, "by", by);
}

/* The first obligation that is refuted, or else why the entry is unknown. The caller frees it. */
static char *objection(const check_target *target, const entry_result *result)
{
    const doubt *first = result->finished.doubts.at;
    EACH(owed, result->exits) {
        first = first ? first : owed->reached.doubts.at;
        for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
            if (goal_verdict(&owed->obligations[each]) == VERDICT_REFUTED)
                return g_strdup(obligation_id(each));
            first = first ? first : owed->obligations[each].doubts.at;
        }
    }
    return first ? doubt_text(target, first) : g_strdup("no path from the entry reaches an exit");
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
        list_add(met->pool, &met->premises, excuse);
    } else {
        node_set(met->element, "result", "unexplained");
    }
}

static void compare(mutant_result *met, const segment *checked, check_worker *twins)
{
    g_autoptr(segment) seg =
        segment_run(checked->target, twins, checked->entry, SEGMENT_ANY_FRAME, checked->advice);
    const effect_list effects = effects_of(seg);
    EACH(each, effects)
        record_effect(met, seg, each);
    met->error = g_steal_pointer(&seg->error);
}

static void add_exits(GHashTable *reached, const entry_result *result)
{
    EACH(owed, result->exits)
        g_hash_table_add(reached, GSIZE_TO_POINTER(owed->address));
}

static bool loses_exit(entry_result_list originals, GHashTable *reached)
{
    const unsigned count = g_hash_table_size(reached);
    for (unsigned i = 0; i < originals.count; i++)
        add_exits(reached, originals.at[i]);
    return g_hash_table_size(reached) > count;
}

void mutant_result_decide(mutant_result *met, const check_target *target, entry_result_list originals,
                          const alteration *change)
{
    g_autoptr(check_worker) worker = worker_new(target);
    g_autoptr(check_worker) twins = worker_new(target);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    code_alter(worker->text, change, false);
    code_alter(twins->text, change, true);
    node_set(met->element, "result", "harmless");
    for (unsigned i = 0; i < originals.count && !met->error; i++) {
        const entry_result *original = originals.at[i];
        if (!mutant_result_can_tell(original) ||
            !g_hash_table_contains(original->explored, GSIZE_TO_POINTER(change->original.address))) {
            add_exits(reached, original);
            continue;
        }
        g_autoptr(entry_result) result = refine_entry(target, worker, original->entry);
        if (result->error) {
            met->error = g_steal_pointer(&result->error);
        } else if (verdict_overall(entry_verdict(result)) != VERDICT_PROVED) {
            g_autofree char *by = objection(target, result);
            record_catch(met->element, entry_verdict(result), by);
            node_set(met->element, "entry", original->entry->name);
            return;
        } else {
            add_exits(reached, result);
            compare(met, result->any_frame, twins);
        }
    }
    if (loses_exit(originals, reached))
        record_catch(met->element, VERDICT_UNKNOWN, "an exit is left that no entry reaches");
}
