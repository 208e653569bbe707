#include "check/mutate/mutant_result.h"

#include "check/explain/place.h"
#include "check/infer/refine.h"
#include "check/mutate/early_catch.h"
#include "check/mutate/outside.h"
#include "check/mutate/outside_built_in.h"
#include "check/mutate/twin.h"
#include "check/proof/discharge.h"

/* One mutant, on its way through the entries. */
typedef struct {
    mutant_result *met;
    const check_target *target;
    const alteration *change;
    check_worker *alone, *beside; /* the second runs it beside the original */
    GHashTable *reached;          /* the addresses of exits */
} attempt;

static bool is_on_way_in(const attempt *now, const baseline *original)
{
    return g_hash_table_contains(original->way_in, GSIZE_TO_POINTER(now->change->original.address));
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
    for (obligation each = EXIT_OBLIGATION_COUNT; each < OBLIGATION_COUNT; each++) {
        if (goal_verdict(entry_own_goal(result, each)) == VERDICT_REFUTED)
            return g_strdup(obligation_id(each));
        first = first ? first : entry_own_goal(result, each)->doubts.at;
    }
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

static void add_effect(mutant_result *met, const char *name, const char *entry, const heading *excuse)
{
    node *element = node_add(met->element, "effect");
    node_set(element, "name", name);
    if (entry)
        node_set(element, "entry", entry);
    if (excuse) {
        node_set(element, "outside", excuse->id);
        list_add(met->pool, &met->premises, excuse);
    } else {
        node_set(met->element, "result", "unexplained");
    }
}

/* What the solver cannot rule out is taken to differ. */
static void record_effect(mutant_result *met, segment *seg, const effect *found)
{
    if (found->kind == EFFECT_GHOST || found->kind == EFFECT_DEAD_FLAGS ||
        is_recorded(met->element, found->name, NULL))
        return;
    const heading *excuse = outside_covering(seg, found);
    if (is_recorded(met->element, found->name, excuse) ||
        segment_decide(seg, found->when) == ANSWER_UNSATISFIABLE)
        return;
    add_effect(met, found->name, seg->entry->name, excuse);
}

static void record_effects(mutant_result *met, twin_run run)
{
    EACH(each, run.effects)
        record_effect(met, run.seg, each);
    if (!met->error)
        met->error = g_steal_pointer(&run.seg->error);
}

/* Where no twin is run, it is not known that the mutant ends in the same state. */
static void record_uncompared(mutant_result *met, const char *name, const heading *excuse)
{
    if (!is_recorded(met->element, name, excuse))
        add_effect(met, name, NULL, excuse);
}

/* True if the model keeps nothing of it that the rest of the original's proof rests on. */
static bool is_inert(const baseline *original, const effect *found)
{
    switch (found->kind) {
    case EFFECT_HANDLER_REGISTER:
        return original->spare & FIELD_BIT(found->number);
    case EFFECT_DEAD_FLAGS:
        return original->spare;
    case EFFECT_MSR:
    case EFFECT_TLB:
    case EFFECT_INSTRUCTION:
    case EFFECT_SPECULATION:
    case EFFECT_DEAD_STACK:
        return true;
    default:
        return false;
    }
}

static bool inherits_proof(const baseline *original, twin_run run)
{
    EACH(each, run.effects) {
        if (!is_inert(original, each) && segment_decide(run.seg, each->when) != ANSWER_UNSATISFIABLE)
            return false;
    }
    return !run.seg->error;
}

static void add_exits(GHashTable *reached, const entry_result *result)
{
    EACH(owed, result->exits)
        g_hash_table_add(reached, GSIZE_TO_POINTER(owed->address));
}

static bool loses_exit(baseline_list originals, GHashTable *reached)
{
    const unsigned count = g_hash_table_size(reached);
    EACH(original, originals)
        add_exits(reached, original->result);
    return g_hash_table_size(reached) > count;
}

/* In a large image, refining the proof of a handler that is passed a wild pointer takes minutes. */
static entry_result *check_again(const attempt *now, const baseline *original)
{
    const entry_point *entry = original->result->entry;
    return now->target->is_large && is_on_way_in(now, original)
               ? entry_prove(now->target, now->alone, entry, original->advice)
               : refine_entry(now->target, now->alone, entry);
}

/* Checks the entry whole, and gives false if it is no longer proved. */
static bool survives(const attempt *now, const baseline *original, bool compares_exits)
{
    mutant_result *met = now->met;
    const entry_point *entry = original->result->entry;
    g_autoptr(entry_result) result = check_again(now, original);
    met->error = g_steal_pointer(&result->error);
    if (met->error)
        return false;
    if (verdict_overall(entry_verdict(result)) != VERDICT_PROVED) {
        g_autofree char *by = objection(now->target, result);
        record_catch(met->element, entry_verdict(result), by);
        node_set(met->element, "entry", entry->name);
        return false;
    }
    add_exits(now->reached, result);
    /* Each side's summary of a later call would leave values of its own, and all would seem to differ. */
    if (compares_exits &&
        !g_hash_table_contains(original->after_calls, GSIZE_TO_POINTER(now->change->original.address))) {
        record_uncompared(met, "what a handler works out before its last call", outside_of_handler_code());
    } else if (compares_exits) {
        const twin_run run = twin_to_exits(now->target, now->beside, entry, result->any_frame->advice);
        record_effects(met, run);
        segment_free(run.seg);
    }
    return !met->error;
}

/* Callees are read with the fault in them, so the one that holds it may now be summarised. A comparison that
 * never comes to the mutant shows nothing. */
static void doubt_reach(twin_run *run, uint64_t address)
{
    SEGMENT_EACH(each, run->seg) {
        if (each->kind == EVENT_STEP && each->at->address == address)
            return;
    }
    effect_add(run->seg, &run->effects,
               (effect){EFFECT_OTHER, "code that was not compared", segment_truth(run->seg, true), NULL, 0});
}

/* The short run comes first, since it may spare the long one. */
static bool survives_way_in(const attempt *now, const baseline *original)
{
    const entry_point *entry = original->result->entry;
    const bool runs_later =
        g_hash_table_contains(original->later, GSIZE_TO_POINTER(now->change->original.address));
    twin_run run = twin_to_handler(now->target, now->beside, entry, original->advice);
    doubt_reach(&run, now->change->original.address);
    const bool inherits = !runs_later && inherits_proof(original, run);
    if (inherits)
        add_exits(now->reached, original->result);
    const bool is_alive = inherits || survives(now, original, runs_later);
    if (is_alive)
        record_effects(now->met, run);
    segment_free(run.seg);
    return is_alive && !now->met->error;
}

static bool survives_entry(const attempt *now, const baseline *original)
{
    const void *address = GSIZE_TO_POINTER(now->change->original.address);
    if (is_on_way_in(now, original))
        return survives_way_in(now, original);
    if (baseline_can_tell(original) && g_hash_table_contains(original->result->explored, address))
        return survives(now, original, true);
    add_exits(now->reached, original->result);
    return true;
}

/* In a large image this takes as long as all the rest, and is kept for the code that the events run. */
static bool survives_events(const attempt *now, baseline_list originals, const event_baseline *events)
{
    const uint64_t address = now->change->original.address;
    if (!events->hold ||
        (now->target->is_large && !g_hash_table_contains(events->code, GSIZE_TO_POINTER(address))))
        return true;
    g_autoptr(arena) pool = arena_new();
    const entry_result_list results =
        events_prove(pool, now->target, now->alone, originals, address, (run_watcher){0});
    const entry_result *objector = events_objector(now->target, results);
    if (objector) {
        g_autofree char *by = objection(now->target, objector);
        record_catch(now->met->element, entry_verdict(objector), by);
        node_set(now->met->element, "entry", objector->entry->name);
    } else if (results.count && g_hash_table_contains(events->own, GSIZE_TO_POINTER(address))) {
        record_uncompared(now->met, "code that only an event inside entry or exit code runs",
                          outside_of_events());
    }
    return !objector;
}

/* Most faults on the way in show at once, in the first entry that runs them from either mode. */
static bool is_caught_early(const attempt *now, baseline_list originals)
{
    bool is_tried[2] = {false, false};
    EACH(original, originals) {
        const entry_point *entry = original->result->entry;
        if (is_tried[entry->from_kernel] || !is_on_way_in(now, original))
            continue;
        is_tried[entry->from_kernel] = true;
        const obligation broken = early_catch(now->target, now->alone, entry, original->advice);
        if (broken != OBLIGATION_COUNT) {
            record_catch(now->met->element, VERDICT_REFUTED, obligation_id(broken));
            node_set(now->met->element, "entry", entry->name);
            return true;
        }
    }
    return false;
}

/* Which functions return is read from the image, not from the altered code, and costs more than a run. */
static check_worker *worker_for(const check_target *target, const check_worker *prover,
                                const alteration *change, bool beside)
{
    check_worker *worker = worker_new(target);
    worker_learn_returning(worker, prover);
    code_alter(worker->text, change, beside);
    return worker;
}

void mutant_result_decide(mutant_result *met, const check_target *target, baseline_list originals,
                          const event_baseline *events, const check_worker *prover, const alteration *change)
{
    g_autoptr(check_worker) alone = worker_for(target, prover, change, false);
    g_autoptr(check_worker) beside = worker_for(target, prover, change, true);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    const attempt now = {met, target, change, alone, beside, reached};
    node_set(met->element, "result", "harmless");
    if (is_caught_early(&now, originals))
        return;
    EACH(original, originals) {
        if (!survives_entry(&now, original))
            return;
    }
    if (survives_events(&now, originals, events) && loses_exit(originals, reached))
        record_catch(met->element, VERDICT_UNKNOWN, "an exit is left that no entry reaches");
}
