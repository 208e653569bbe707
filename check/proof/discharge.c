#include "check/proof/discharge.h"

#include "check/explain/guard.h"
#include "check/explain/witness.h"
#include "check/obligations/fast_path.h"
#include "check/proof/epilogue.h"

enum { REASON_LIMIT = 3 };

typedef struct {
    node *element;
    obligation which;
    const exit_state *end;
    violation broken;
} refutation;

static void give_up(node *element, const char *reason)
{
    node_worsen(element, VERDICT_UNKNOWN);
    if (!node_child(element, "reason"))
        node_add_text(element, "reason", "%s", reason);
}

/* Says why, for the first few paths that were not finished and may be taken. */
static bool is_finished(node *entry, const segment *seg)
{
    unsigned count = 0;
    const vertex *last = NULL;
    if (term_store_exhausted(seg->store))
        give_up(entry, "the formulas grew past the limit on their size");
    SEGMENT_EACH(each, seg) {
        if (each->kind != EVENT_INCOMPLETE || each->at == last || count == REASON_LIMIT ||
            segment_decide(seg, each->path) == ANSWER_UNSATISFIABLE)
            continue;
        node_add_text(entry, "reason", "at %s (0x%" PRIx64 "): %s",
                      target_locate(seg->target, seg->pool, each->at->address), each->at->address,
                      each->text);
        last = each->at;
        count++;
    }
    return !node_child(entry, "reason");
}

/* When a waiver lifts the obligation. */
static term waived_when(segment *seg, obligation which, const waiver **by)
{
    const GPtrArray *all = seg->target->rules->waivers;
    term any = term_truth(seg->store, false);
    for (guint i = 0; i < all->len; i++) {
        const waiver *each = all->pdata[i];
        if (!(each->obligations >> which & 1) || each->exits || !segment_applies(seg, each->entries))
            continue;
        term when = term_truth(seg->store, !each->through);
        SEGMENT_EACH(passed, seg) {
            if (each->through && passed->kind == EVENT_NOTE && passed->code == NOTE_WAIVED &&
                g_hash_table_lookup(seg->target->marks, GSIZE_TO_POINTER(passed->at->address)) == each)
                when = term_or(when, passed->path);
        }
        *by = term_is_false(when) ? *by : each;
        any = term_or(any, when);
    }
    return any;
}

static const waiver *waiver_of_exit(const segment *seg, uint64_t address, obligation which)
{
    const GPtrArray *all = seg->target->rules->waivers;
    for (guint i = 0; i < all->len; i++) {
        const waiver *each = all->pdata[i];
        if (each->obligations >> which & 1 && segment_applies(seg, each->entries) &&
            profile_matches(each->exits, target_symbol(seg->target, address)))
            return each;
    }
    return NULL;
}

/* The paths on which the obligation still has to be shown. */
static term unwaived(node *element, segment *seg, uint64_t address, term taken, obligation which)
{
    const waiver *by = waiver_of_exit(seg, address, which);
    term waived = by ? taken : term_and(taken, waived_when(seg, which, &by));
    const bool is_met = !term_is_false(waived) || (by && term_is_false(taken));
    if (is_met && by->unknown == CHOICE_YES) {
        give_up(element, by->head.reason);
    } else if (is_met) {
        node_worsen(element, VERDICT_WAIVED);
        node_set(element, "waiver", by->head.id);
        segment_rely_on(seg, &by->head);
    }
    return term_not(waived);
}

static void seek_violations(node *element, segment *seg, const exit_paths *way, obligation which)
{
    term owed = unwaived(element, seg, way->address, way->taken, which);
    if (!seg->refutations)
        seg->refutations = arena_array(seg->pool, sizeof(refutation));
    EXIT_STATE_EACH(end, way) {
        const GArray *found = violations_of(seg, end, which);
        for (guint i = 0; i < found->len && node_verdict(element) != VERDICT_REFUTED; i++) {
            violation broken = g_array_index(found, violation, i);
            broken.when = term_and(broken.when, owed);
            const answer result = term_is_false(term_and(end->at->path, owed))
                                      ? ANSWER_UNSATISFIABLE
                                      : segment_decide(seg, broken.when);
            if (result == ANSWER_SATISFIABLE) {
                const refutation noted = {element, which, end, broken};
                g_array_append_val(seg->refutations, noted);
                node_worsen(element, VERDICT_REFUTED);
            } else if (result != ANSWER_UNSATISFIABLE) {
                give_up(element, solver_reason(seg->worker->prover));
            }
        }
    }
    if (term_store_exhausted(seg->store))
        give_up(element, "the formulas grew past the limit on their size");
}

static node *new_obligation(entry_result *result, obligation which, verdict initially)
{
    node *element = arena_adopt(result->pool, node_new("obligation"), (GDestroyNotify)node_free);
    node_set(element, "id", obligation_id(which));
    node_worsen(element, initially);
    return element;
}

static void show_refused_caller(node *element, const entry_segments *segments, term refused)
{
    for (guint i = 0; i < segments->untouched_routes->len; i++) {
        EXIT_STATE_EACH(end, (const exit_paths *)segments->untouched_routes->pdata[i]) {
            const violation slow = {
                term_and(refused, end->at->path),
                "this ordinary frame leaves by IRET, whatever the features and other state",
                "Loosen the guard's test that refuses it.", end->at->at};
            if (!node_child(element, "counterexample"))
                counterexample_of_violation(element, segments->untouched, end, &slow);
        }
    }
}

/* It is one claim about all the entry's SYSRETs. */
static node *judge_fast_path(entry_result *result, const entry_segments *segments, uint64_t address)
{
    segment *seg = segments->untouched;
    node *element = new_obligation(result, OBLIGATION_FAST_PATH, VERDICT_PROVED);
    term refused = NULL;
    if (term_is_false(unwaived(element, seg, address, term_truth(seg->store, true), OBLIGATION_FAST_PATH)) ||
        !result->finished)
        return element;
    const answer found = fast_path_decide(seg, segments->untouched_routes, &refused);
    if (found == ANSWER_UNKNOWN)
        give_up(element,
                "no few settings of the other state serve every ordinary frame, or the solver gave up");
    if (found == ANSWER_SATISFIABLE) {
        node_worsen(element, VERDICT_REFUTED);
        show_refused_caller(element, segments, refused);
    }
    return element;
}

/* These two speak of a frame that nothing has edited, which some entries never return. */
static bool is_vacuous(const entry_segments *segments, obligation which)
{
    return (which == OBLIGATION_FAST_PATH || which == OBLIGATION_ROUND_TRIP) && segments->untouched &&
           segments->untouched->met_editor && !segments->untouched_routes->len;
}

/* With no SYSRET to charge it to, an entry that should have one answers for fast-path at its IRETQ. */
static bool lacks_fast_exit(const entry_segments *segments)
{
    return segments->untouched->entry->rule.fast == CHOICE_YES && !fast_exits(segments->untouched)->len;
}

static node *judge_obligation(entry_result *result, const entry_segments *segments, const exit_paths *way,
                              obligation which)
{
    if (!violation_applies(segments->any_frame, which) || is_vacuous(segments, which) ||
        (which == OBLIGATION_FAST_PATH && way->instruction == EXIT_IRETQ && !lacks_fast_exit(segments)))
        return new_obligation(result, which, VERDICT_NOT_APPLICABLE);
    if (which == OBLIGATION_FAST_PATH)
        return judge_fast_path(result, segments, way->address);
    node *element = new_obligation(result, which, VERDICT_PROVED);
    if (which != OBLIGATION_ROUND_TRIP || !segments->untouched)
        seek_violations(element, segments->any_frame, way, which);
    /* What the entry stored in the frame comes back only if no callee overwrites it. */
    const bool sees_entry_stores = (which == OBLIGATION_ROUND_TRIP || which == OBLIGATION_NO_LEAK) &&
                                   result->entry->rule.via == VIA_SYSCALL;
    const exit_paths *untouched =
        sees_entry_stores ? exit_paths_to(segments->untouched_routes, way->address) : NULL;
    if (untouched)
        seek_violations(element, segments->untouched, untouched, which);
    return element;
}

static route_result *add_route(entry_result *result, uint64_t address, exit_instruction exit)
{
    const route_result added = {
        address, exit, arena_adopt(result->pool, node_new("route"), (GDestroyNotify)node_free), {NULL}};
    node_set(added.element, "entry", result->entry->name);
    node_worsen(added.element, VERDICT_PROVED);
    g_array_append_val(result->routes, added);
    return &g_array_index(result->routes, route_result, result->routes->len - 1);
}

static void judge_return_to_kernel(route_result *judged, const segment *seg, const exit_paths *way)
{
    EXIT_STATE_EACH(end, way) {
        term to_user = term_not(term_is(term_with(OP_AND, end->leaving.popped.word[FIELD_CS], 3), 0));
        if (way->instruction != EXIT_IRETQ ||
            segment_decide(seg, term_and(end->at->path, to_user)) != ANSWER_UNSATISFIABLE)
            give_up(judged->element,
                    "it is reached from kernel mode, and could not be shown to return there");
    }
}

static void judge_route(entry_result *result, const entry_segments *segments, const exit_paths *way,
                        bool in_full)
{
    segment *seg = segments->any_frame;
    const answer reached = segment_decide(seg, way->taken);
    if (reached == ANSWER_UNSATISFIABLE)
        return;
    route_result *judged = add_route(result, way->address, way->instruction);
    if (reached == ANSWER_UNKNOWN)
        give_up(judged->element, solver_reason(seg->worker->prover));
    epilogue_of(seg, way, result->epilogues);
    if (result->entry->from_kernel) {
        judge_return_to_kernel(judged, seg, way);
        return;
    }
    for (obligation each = 0; each < OBLIGATION_COUNT; each++)
        judged->obligations[each] = judge_obligation(result, segments, way, each);
    EXIT_STATE_EACH(end, way) {
        if (in_full && !node_child(judged->element, "witness"))
            witness_of_exit(judged->element, seg, end);
    }
    if (in_full && way->instruction != EXIT_IRETQ)
        guard_record(judged->element, result->element, seg, way);
}

static bool has_route(const entry_result *result, uint64_t address, bool any_fast)
{
    for (guint i = 0; i < result->routes->len; i++) {
        const route_result *each = &g_array_index(result->routes, route_result, i);
        if (each->address == address || (any_fast && each->instruction != EXIT_IRETQ))
            return true;
    }
    return false;
}

/* A guard that admits nothing is safe, and breaks fast-path. */
static void judge_unreached_sysret(entry_result *result, const entry_segments *segments)
{
    const GPtrArray *sysrets =
        segments->untouched && result->finished ? fast_exits(segments->untouched) : NULL;
    const vertex *at = sysrets && sysrets->len ? sysrets->pdata[0] : NULL;
    if (!at || has_route(result, at->address, true))
        return;
    route_result *judged = add_route(result, at->address, at->decoded->exit);
    give_up(judged->element, "no state reaches this exit");
    for (obligation each = 0; each < OBLIGATION_COUNT; each++) {
        judged->obligations[each] =
            each == OBLIGATION_FAST_PATH
                ? judge_fast_path(result, segments, at->address)
                : new_obligation(result, each,
                                 violation_applies(segments->any_frame, each) ? VERDICT_UNKNOWN
                                                                              : VERDICT_NOT_APPLICABLE);
    }
}

/* What is wrong with a whole route, or with the entry, taints each of its obligations. */
static void total_up(const entry_result *result, route_result *judged)
{
    const node *doubt = node_child(result->finished ? judged->element : result->element, "reason");
    if (doubt)
        give_up(judged->element, doubt->text);
    for (obligation each = 0; each < OBLIGATION_COUNT && judged->obligations[each]; each++) {
        node *element = judged->obligations[each];
        if (doubt && node_verdict(element) != VERDICT_NOT_APPLICABLE)
            node_worsen(element, VERDICT_UNKNOWN);
        node *share = node_add(judged->element, "outcome");
        node_set(share, "id", obligation_id(each));
        node_worsen(share, node_verdict(element));
        if (node_get(element, "waiver"))
            node_set(share, "waiver", node_get(element, "waiver"));
        node_worsen(judged->element, verdict_overall(node_verdict(element)));
    }
}

void judge_entry(entry_result *result, const entry_segments *segments, bool in_full)
{
    result->finished = is_finished(result->element, segments->any_frame) &&
                       (!segments->untouched || is_finished(result->element, segments->untouched));
    for (guint i = 0; i < segments->routes->len; i++)
        judge_route(result, segments, segments->routes->pdata[i], in_full);
    judge_unreached_sysret(result, segments);
    for (guint i = 0; i < result->routes->len; i++)
        total_up(result, &g_array_index(result->routes, route_result, i));
}

void judge_show_refutations(segment *seg)
{
    for (guint i = 0; seg && seg->refutations && i < seg->refutations->len; i++) {
        const refutation *each = &g_array_index(seg->refutations, refutation, i);
        const void *exit = GSIZE_TO_POINTER(each->end->at->at->address);
        if (GPOINTER_TO_UINT(g_hash_table_lookup(seg->worker->refuted, exit)) >> each->which & 1)
            continue;
        if (counterexample_of_violation(each->element, seg, each->end, &each->broken) != ANSWER_SATISFIABLE)
            node_add_text(each->element, "reason", "no counterexample could be shown: %s",
                          solver_reason(seg->worker->prover));
    }
}
