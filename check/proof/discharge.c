#include "check/proof/discharge.h"

#include "check/explain/guard.h"
#include "check/explain/witness.h"
#include "check/obligations/fast_path.h"
#include "check/proof/epilogue.h"

enum { REASON_LIMIT = 3 };

typedef struct {
    node *element;
    obligation which;
    const ending *end;
    breach broken;
} refutation;

static void give_up(node *element, const char *reason)
{
    node_worsen(element, VERDICT_UNKNOWN);
    if (!node_child(element, "reason"))
        node_add_text(element, "reason", "%s", reason);
}

/* Says why, for the first few paths that were not finished and may be taken. */
static bool is_finished(node *entry, const trial *run)
{
    unsigned count = 0;
    const vertex *last = NULL;
    if (term_store_exhausted(run->store))
        give_up(entry, "the formulas grew past the limit on their size");
    TRIAL_EACH(each, run) {
        if (each->kind != EVENT_STUCK || each->at == last || count == REASON_LIMIT ||
            trial_decide(run, each->path) == ANSWER_UNSATISFIABLE)
            continue;
        node_add_text(entry, "reason", "at %s (0x%" PRIx64 "): %s",
                      plan_locate(run->course, run->pool, each->at->address), each->at->address, each->text);
        last = each->at;
        count++;
    }
    return !node_child(entry, "reason");
}

/* When a waiver lifts the obligation. */
static term waived_when(trial *run, obligation which, const waiver **by)
{
    const GPtrArray *all = run->course->rules->waivers;
    term any = term_truth(run->store, false);
    for (guint i = 0; i < all->len; i++) {
        const waiver *each = all->pdata[i];
        if (!(each->obligations >> which & 1) || each->exits || !trial_applies(run, each->entries))
            continue;
        term when = term_truth(run->store, !each->through);
        TRIAL_EACH(passed, run) {
            if (each->through && passed->kind == EVENT_NOTE && passed->code == NOTE_WAIVED &&
                g_hash_table_lookup(run->course->marks, GSIZE_TO_POINTER(passed->at->address)) == each)
                when = term_or(when, passed->path);
        }
        *by = term_is_false(when) ? *by : each;
        any = term_or(any, when);
    }
    return any;
}

static const waiver *waiver_of_exit(const trial *run, uint64_t address, obligation which)
{
    const GPtrArray *all = run->course->rules->waivers;
    for (guint i = 0; i < all->len; i++) {
        const waiver *each = all->pdata[i];
        if (each->obligations >> which & 1 && trial_applies(run, each->entries) &&
            profile_matches(each->exits, plan_symbol(run->course, address)))
            return each;
    }
    return NULL;
}

/* The paths on which the obligation still has to be shown. */
static term unwaived(node *element, trial *run, uint64_t address, term taken, obligation which)
{
    const waiver *by = waiver_of_exit(run, address, which);
    term waived = by ? taken : term_and(taken, waived_when(run, which, &by));
    const bool is_met = !term_is_false(waived) || (by && term_is_false(taken));
    if (is_met && by->unknown == CHOICE_YES) {
        give_up(element, by->head.reason);
    } else if (is_met) {
        node_worsen(element, VERDICT_WAIVED);
        node_set(element, "waiver", by->head.id);
        trial_rely_on(run, &by->head);
    }
    return term_not(waived);
}

static void seek_breaches(node *element, trial *run, const route *way, obligation which)
{
    term owed = unwaived(element, run, way->address, way->taken, which);
    if (!run->refutations)
        run->refutations = arena_array(run->pool, sizeof(refutation));
    ROUTE_EACH(end, way) {
        const GArray *found = breaches_of(run, end, which);
        for (guint i = 0; i < found->len && node_verdict(element) != VERDICT_REFUTED; i++) {
            breach broken = g_array_index(found, breach, i);
            broken.when = term_and(broken.when, owed);
            const answer result = term_is_false(term_and(end->at->path, owed))
                                      ? ANSWER_UNSATISFIABLE
                                      : trial_decide(run, broken.when);
            if (result == ANSWER_SATISFIABLE) {
                const refutation noted = {element, which, end, broken};
                g_array_append_val(run->refutations, noted);
                node_worsen(element, VERDICT_REFUTED);
            } else if (result != ANSWER_UNSATISFIABLE) {
                give_up(element, solver_reason(run->shop->prover));
            }
        }
    }
    if (term_store_exhausted(run->store))
        give_up(element, "the formulas grew past the limit on their size");
}

static node *new_obligation(entry_result *result, obligation which, verdict initially)
{
    node *element = arena_adopt(result->pool, node_new("obligation"), (GDestroyNotify)node_free);
    node_set(element, "id", obligation_id(which));
    node_worsen(element, initially);
    return element;
}

static void show_refused_caller(node *element, const entry_trials *trials, term refused)
{
    for (guint i = 0; i < trials->untouched_routes->len; i++) {
        ROUTE_EACH(end, (const route *)trials->untouched_routes->pdata[i]) {
            const breach slow = {term_and(refused, end->at->path),
                                 "this ordinary frame leaves by IRET, whatever the features and other state",
                                 "Loosen the guard's test that refuses it.", end->at->at};
            if (!node_child(element, "counterexample"))
                evidence_of_breach(element, trials->untouched, end, &slow);
        }
    }
}

/* It is one claim about all the entry's SYSRETs. */
static node *judge_fast_path(entry_result *result, const entry_trials *trials, uint64_t address)
{
    trial *run = trials->untouched;
    node *element = new_obligation(result, OBLIGATION_FAST_PATH, VERDICT_PROVED);
    term refused = NULL;
    if (term_is_false(unwaived(element, run, address, term_truth(run->store, true), OBLIGATION_FAST_PATH)) ||
        !result->finished)
        return element;
    const answer found = fast_path_decide(run, trials->untouched_routes, &refused);
    if (found == ANSWER_UNKNOWN)
        give_up(element,
                "no few settings of the other state serve every ordinary frame, or the solver gave up");
    if (found == ANSWER_SATISFIABLE) {
        node_worsen(element, VERDICT_REFUTED);
        show_refused_caller(element, trials, refused);
    }
    return element;
}

/* These two speak of a frame that nothing has edited, which some entries never return. */
static bool is_vacuous(const entry_trials *trials, obligation which)
{
    return (which == OBLIGATION_FAST_PATH || which == OBLIGATION_ROUND_TRIP) && trials->untouched &&
           trials->untouched->met_editor && !trials->untouched_routes->len;
}

/* With no SYSRET to charge it to, an entry that should have one answers for fast-path at its IRETQ. */
static bool lacks_fast_exit(const entry_trials *trials)
{
    return trials->untouched->way->rule.fast == CHOICE_YES && !fast_exits(trials->untouched)->len;
}

static node *judge_obligation(entry_result *result, const entry_trials *trials, const route *way,
                              obligation which)
{
    if (!breach_applies(trials->any_frame, which) || is_vacuous(trials, which) ||
        (which == OBLIGATION_FAST_PATH && way->instruction == EXIT_IRETQ && !lacks_fast_exit(trials)))
        return new_obligation(result, which, VERDICT_NOT_APPLICABLE);
    if (which == OBLIGATION_FAST_PATH)
        return judge_fast_path(result, trials, way->address);
    node *element = new_obligation(result, which, VERDICT_PROVED);
    if (which != OBLIGATION_ROUND_TRIP || !trials->untouched)
        seek_breaches(element, trials->any_frame, way, which);
    /* What the entry stored in the frame comes back only if no callee overwrites it. */
    const bool sees_entry_stores = (which == OBLIGATION_ROUND_TRIP || which == OBLIGATION_NO_LEAK) &&
                                   result->way->rule.via == VIA_SYSCALL;
    const route *untouched = sees_entry_stores ? route_to(trials->untouched_routes, way->address) : NULL;
    if (untouched)
        seek_breaches(element, trials->untouched, untouched, which);
    return element;
}

static route_result *add_route(entry_result *result, uint64_t address, exit_instruction exit)
{
    const route_result added = {
        address, exit, arena_adopt(result->pool, node_new("route"), (GDestroyNotify)node_free), {NULL}};
    node_set(added.element, "entry", result->way->name);
    node_worsen(added.element, VERDICT_PROVED);
    g_array_append_val(result->routes, added);
    return &g_array_index(result->routes, route_result, result->routes->len - 1);
}

static void judge_return_to_kernel(route_result *judged, const trial *run, const route *way)
{
    ROUTE_EACH(end, way) {
        term to_user = term_not(term_is(term_with(OP_AND, end->leaving.popped.word[FIELD_CS], 3), 0));
        if (way->instruction != EXIT_IRETQ ||
            trial_decide(run, term_and(end->at->path, to_user)) != ANSWER_UNSATISFIABLE)
            give_up(judged->element,
                    "it is reached from kernel mode, and could not be shown to return there");
    }
}

static void judge_route(entry_result *result, const entry_trials *trials, const route *way, bool in_full)
{
    trial *run = trials->any_frame;
    const answer reached = trial_decide(run, way->taken);
    if (reached == ANSWER_UNSATISFIABLE)
        return;
    route_result *judged = add_route(result, way->address, way->instruction);
    if (reached == ANSWER_UNKNOWN)
        give_up(judged->element, solver_reason(run->shop->prover));
    tail_of(run, way, result->tails);
    if (result->way->from_kernel) {
        judge_return_to_kernel(judged, run, way);
        return;
    }
    for (obligation each = 0; each < OBLIGATION_COUNT; each++)
        judged->obligations[each] = judge_obligation(result, trials, way, each);
    ROUTE_EACH(end, way) {
        if (in_full && !node_child(judged->element, "witness"))
            evidence_of_reaching(judged->element, run, end);
    }
    if (in_full && way->instruction != EXIT_IRETQ)
        admitted_record(judged->element, result->element, run, way);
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
static void judge_unreached_sysret(entry_result *result, const entry_trials *trials)
{
    const GPtrArray *sysrets = trials->untouched && result->finished ? fast_exits(trials->untouched) : NULL;
    const vertex *at = sysrets && sysrets->len ? sysrets->pdata[0] : NULL;
    if (!at || has_route(result, at->address, true))
        return;
    route_result *judged = add_route(result, at->address, at->decoded->exit);
    give_up(judged->element, "no state reaches this exit");
    for (obligation each = 0; each < OBLIGATION_COUNT; each++) {
        judged->obligations[each] =
            each == OBLIGATION_FAST_PATH
                ? judge_fast_path(result, trials, at->address)
                : new_obligation(result, each,
                                 breach_applies(trials->any_frame, each) ? VERDICT_UNKNOWN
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

void judge_entry(entry_result *result, const entry_trials *trials, bool in_full)
{
    result->finished = is_finished(result->element, trials->any_frame) &&
                       (!trials->untouched || is_finished(result->element, trials->untouched));
    for (guint i = 0; i < trials->routes->len; i++)
        judge_route(result, trials, trials->routes->pdata[i], in_full);
    judge_unreached_sysret(result, trials);
    for (guint i = 0; i < result->routes->len; i++)
        total_up(result, &g_array_index(result->routes, route_result, i));
}

void judge_show_refutations(trial *run)
{
    for (guint i = 0; run && run->refutations && i < run->refutations->len; i++) {
        const refutation *each = &g_array_index(run->refutations, refutation, i);
        const void *exit = GSIZE_TO_POINTER(each->end->at->at->address);
        if (GPOINTER_TO_UINT(g_hash_table_lookup(run->shop->refuted, exit)) >> each->which & 1)
            continue;
        if (evidence_of_breach(each->element, run, each->end, &each->broken) != ANSWER_SATISFIABLE)
            node_add_text(each->element, "reason", "no counterexample could be shown: %s",
                          solver_reason(run->shop->prover));
    }
}
