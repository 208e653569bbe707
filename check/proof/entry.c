#include "check/proof/entry.h"

#include "check/infer/refine.h"
#include "check/proof/discharge.h"
#include "check/proof/epilogue.h"
#include "check/segment/frame_layout.h"

enum { REFINEMENT_LIMIT = 12 };

void entry_result_free(entry_result *result)
{
    if (!result)
        return;
    g_clear_error(&result->error);
    arena_free(result->pool);
}

verdict entry_verdict(const entry_result *result)
{
    verdict worst = result->finished ? VERDICT_PROVED : VERDICT_UNKNOWN;
    for (guint i = 0; i < result->routes->len; i++)
        worst = verdict_worst(worst, node_verdict(g_array_index(result->routes, route_result, i).element));
    return worst;
}

static void note_inferred(node *notes, const trial *run)
{
    g_autoptr(GString) clobbers = g_string_new(NULL);
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (run->shape.unsaved & FIELD_BIT(each))
            g_string_append_printf(clobbers, " %s", field_name(each));
    }
    node_set(node_add_text(notes, "inferred", "%s: %s", run->way->name, layout_describe(run)), "name",
             "frame");
    if (clobbers->len)
        node_set(node_add_text(notes, "inferred", "%s:%s", run->way->name, clobbers->str), "name",
                 "clobbers");
}

static void take_notes(entry_result *result, trial *run)
{
    if (run->error && !result->error)
        result->error = g_steal_pointer(&run->error);
    g_ptr_array_extend(result->relied, run->relied, NULL, NULL);
    if (run->mode != TRIAL_ANY_FRAME)
        return;
    if (run->shape.inferred)
        note_inferred(result->notes, run);
    for (guint i = 0; i < run->features->len; i++) {
        const feature *each = run->features->pdata[i];
        if (each->in_code)
            node_set(node_add(result->notes, "feature"), "name", each->name);
    }
    GHashTableIter calls;
    g_hash_table_iter_init(&calls, run->treatments);
    for (void *name, *treatment; g_hash_table_iter_next(&calls, &name, &treatment);) {
        node *element = node_add(result->notes, "call");
        node_set(element, "name", name);
        node_set(element, "treatment",
                 GPOINTER_TO_UINT(treatment) & TREATED_ENTERED ? "entered" : "summarised");
    }
    TRIAL_EACH(each, run) {
        if (each->kind == EVENT_STEP)
            g_hash_table_add(result->explored, GSIZE_TO_POINTER(each->at->address));
    }
}

static entry_result *result_new(const way_in *way)
{
    arena *pool = arena_new();
    entry_result *result = ARENA_NEW(pool, entry_result, 1);
    *result = (entry_result){
        .pool = pool,
        .way = way,
        .element = arena_adopt(pool, node_new("entry"), (GDestroyNotify)node_free),
        .routes = arena_array(pool, sizeof(route_result)),
        .tails = arena_array(pool, sizeof(tail_step)),
        .explored = arena_table(pool, NULL, NULL),
        .relied = arena_pointers(pool),
        .notes = arena_adopt(pool, node_new("notes"), (GDestroyNotify)node_free),
    };
    node_set(result->element, "name", way->name);
    node_set(result->element, "via", via_name(way->rule.via));
    node_set_hex(result->element, "address", way->address);
    if (way->from_kernel)
        node_set(result->element, "from", "kernel");
    return result;
}

/* Assumptions that leave no state to enter with would prove anything. */
static void refuse_contradiction(trial *run)
{
    if (run->error || term_is_true(run->facts) || !run->course->options->profile_path ||
        trial_decide(run, term_truth(run->store, true)) != ANSWER_UNSATISFIABLE)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < run->relied->len; i++) {
        const heading *head = run->relied->pdata[i];
        if (g_str_equal(head->section->kind, "assume"))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", head->id);
    }
    fail(&run->error, "%s: the assumptions (%s) contradict each other or the way in which %s is entered",
         run->course->options->profile_path, names->str, run->way->name);
}

static entry_result *attempt(const plan *course, workshop *shop, const way_in *way, refinement *entered,
                             bool in_full, entry_trials *trials)
{
    entry_result *result = result_new(way);
    *trials = (entry_trials){.any_frame = trial_run(course, shop, way, TRIAL_ANY_FRAME, entered)};
    refuse_contradiction(trials->any_frame);
    if (!trials->any_frame->error) {
        trials->routes = routes_of(trials->any_frame);
        if (!way->from_kernel && way->rule.via != VIA_INTERRUPT && way->rule.via != VIA_RESUME) {
            trials->untouched = trial_run(course, shop, way, TRIAL_UNTOUCHED, entered);
            trials->untouched_routes = routes_of(trials->untouched);
        }
        judge_entry(result, trials, in_full);
    }
    take_notes(result, trials->any_frame);
    if (trials->untouched)
        take_notes(result, trials->untouched);
    return result;
}

static void free_trials(const entry_trials *trials)
{
    trial_free(trials->any_frame);
    trial_free(trials->untouched);
}

entry_result *entry_check(const plan *course, workshop *shop, const way_in *way, bool in_full,
                          entry_trials *kept)
{
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    entry_trials trials, closer;
    entry_result *result = attempt(course, shop, way, entered, in_full, &trials);
    for (unsigned round = 0; round < REFINEMENT_LIMIT && !result->error && refine(entered, result, &trials);
         round++) {
        entry_result *refined = attempt(course, shop, way, entered, in_full, &closer);
        /* A refutation of a guard that is in plain sight is worth more than "unknown" inside a handler. */
        if (!refined->finished && result->finished && refine_sees_guard(&trials)) {
            entry_result_free(refined);
            free_trials(&closer);
            break;
        }
        entry_result_free(result);
        free_trials(&trials);
        result = refined;
        trials = closer;
    }
    if (!course->verdicts_only) {
        judge_show_refutations(trials.any_frame);
        judge_show_refutations(trials.untouched);
    }
    if (course->inspect && !result->error)
        course->inspect(course->inspector, result, &trials);
    if (!kept) {
        free_trials(&trials);
        return result;
    }
    *kept = trials;
    arena_adopt(result->pool, g_steal_pointer(&entered), (GDestroyNotify)g_hash_table_unref);
    arena_adopt(result->pool, trials.any_frame, (GDestroyNotify)trial_free);
    arena_adopt(result->pool, trials.untouched, (GDestroyNotify)trial_free);
    return result;
}
