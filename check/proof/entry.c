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

static void note_inferred(node *notes, const segment *seg)
{
    g_autoptr(GString) clobbers = g_string_new(NULL);
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (seg->layout.unsaved & FIELD_BIT(each))
            g_string_append_printf(clobbers, " %s", field_name(each));
    }
    node_set(node_add_text(notes, "inferred", "%s: %s", seg->entry->name, layout_describe(seg)), "name",
             "frame");
    if (clobbers->len)
        node_set(node_add_text(notes, "inferred", "%s:%s", seg->entry->name, clobbers->str), "name",
                 "clobbers");
}

static void take_notes(entry_result *result, segment *seg)
{
    if (seg->error && !result->error)
        result->error = g_steal_pointer(&seg->error);
    g_ptr_array_extend(result->premises, seg->premises, NULL, NULL);
    if (seg->mode != SEGMENT_ANY_FRAME)
        return;
    if (seg->layout.inferred)
        note_inferred(result->notes, seg);
    for (guint i = 0; i < seg->features->len; i++) {
        const feature *each = seg->features->pdata[i];
        if (each->in_code)
            node_set(node_add(result->notes, "feature"), "name", each->name);
    }
    GHashTableIter calls;
    g_hash_table_iter_init(&calls, seg->treatments);
    for (void *name, *treatment; g_hash_table_iter_next(&calls, &name, &treatment);) {
        node *element = node_add(result->notes, "call");
        node_set(element, "name", name);
        node_set(element, "treatment",
                 GPOINTER_TO_UINT(treatment) & TREATED_ENTERED ? "entered" : "summarised");
    }
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_STEP)
            g_hash_table_add(result->explored, GSIZE_TO_POINTER(each->at->address));
    }
}

static entry_result *result_new(const entry_point *entry)
{
    arena *pool = arena_new();
    entry_result *result = ARENA_NEW(pool, entry_result, 1);
    *result = (entry_result){
        .pool = pool,
        .entry = entry,
        .element = arena_adopt(pool, node_new("entry"), (GDestroyNotify)node_free),
        .routes = arena_array(pool, sizeof(route_result)),
        .epilogues = arena_array(pool, sizeof(epilogue_step)),
        .explored = arena_table(pool, NULL, NULL),
        .premises = arena_pointers(pool),
        .notes = arena_adopt(pool, node_new("notes"), (GDestroyNotify)node_free),
    };
    node_set(result->element, "name", entry->name);
    node_set(result->element, "via", via_name(entry->rule.via));
    node_set_hex(result->element, "address", entry->address);
    if (entry->from_kernel)
        node_set(result->element, "from", "kernel");
    return result;
}

/* Assumptions that leave no state to enter with would prove anything. */
static void refuse_contradiction(segment *seg)
{
    if (seg->error || term_is_true(seg->facts) || !seg->target->options->profile_path ||
        segment_decide(seg, term_truth(seg->store, true)) != ANSWER_UNSATISFIABLE)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < seg->premises->len; i++) {
        const heading *head = seg->premises->pdata[i];
        if (g_str_equal(head->section->kind, "assume"))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", head->id);
    }
    fail(&seg->error, "%s: the assumptions (%s) contradict each other or the way in which %s is entered",
         seg->target->options->profile_path, names->str, seg->entry->name);
}

static entry_result *attempt(const check_target *target, check_worker *worker, const entry_point *entry,
                             refinement *entered, bool in_full, entry_segments *segments)
{
    entry_result *result = result_new(entry);
    *segments = (entry_segments){.any_frame = segment_run(target, worker, entry, SEGMENT_ANY_FRAME, entered)};
    refuse_contradiction(segments->any_frame);
    if (!segments->any_frame->error) {
        segments->routes = exit_paths_of(segments->any_frame);
        if (!entry->from_kernel && entry->rule.via != VIA_INTERRUPT && entry->rule.via != VIA_RESUME) {
            segments->untouched = segment_run(target, worker, entry, SEGMENT_UNTOUCHED, entered);
            segments->untouched_routes = exit_paths_of(segments->untouched);
        }
        judge_entry(result, segments, in_full);
    }
    take_notes(result, segments->any_frame);
    if (segments->untouched)
        take_notes(result, segments->untouched);
    return result;
}

static void free_segments(const entry_segments *segments)
{
    segment_free(segments->any_frame);
    segment_free(segments->untouched);
}

entry_result *entry_check(const check_target *target, check_worker *worker, const entry_point *entry,
                          bool in_full, entry_segments *kept)
{
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    entry_segments segments, closer;
    entry_result *result = attempt(target, worker, entry, entered, in_full, &segments);
    for (unsigned round = 0; round < REFINEMENT_LIMIT && !result->error && refine(entered, result, &segments);
         round++) {
        entry_result *refined = attempt(target, worker, entry, entered, in_full, &closer);
        /* A refutation of a guard that is in plain sight is worth more than "unknown" inside a handler. */
        if (!refined->finished && result->finished && refine_sees_guard(&segments)) {
            entry_result_free(refined);
            free_segments(&closer);
            break;
        }
        entry_result_free(result);
        free_segments(&segments);
        result = refined;
        segments = closer;
    }
    if (!target->verdicts_only) {
        judge_show_refutations(segments.any_frame);
        judge_show_refutations(segments.untouched);
    }
    if (target->inspect && !result->error)
        target->inspect(target->inspector, result, &segments);
    if (!kept) {
        free_segments(&segments);
        return result;
    }
    *kept = segments;
    arena_adopt(result->pool, g_steal_pointer(&entered), (GDestroyNotify)g_hash_table_unref);
    arena_adopt(result->pool, segments.any_frame, (GDestroyNotify)segment_free);
    arena_adopt(result->pool, segments.untouched, (GDestroyNotify)segment_free);
    return result;
}
