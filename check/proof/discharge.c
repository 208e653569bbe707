#include "check/proof/discharge.h"

#include "check/proof/cut_assertion.h"
#include "check/proof/run.h"
#include "check/proof/waivers.h"
#include "check/segment/exit_paths.h"

/* A violation that folds away is not asked about, and folding means nothing once the store is exhausted. The
 * solver answers unknown for such a store, whatever the question. */
static void doubt_exhaustion(segment *seg, violation_list *found)
{
    list_add(seg->pool, found,
             {segment_truth(seg, false), SOLVER_TOO_LARGE, .seg = seg, .inconclusive = true});
}

void discharge_find_unfinished(segment *seg, violation_list *found)
{
    term ended = segment_truth(seg, false);
    doubt_exhaustion(seg, found);
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_END)
            ended = term_or(ended, each->path);
        if (event_is_unfinished(each) || event_is_note(each, NOTE_BELIED))
            list_add(seg->pool, found,
                     {each->path, each->text, .at = each->at, .seg = seg, .inconclusive = true,
                      .quotes = event_ends(each, END_UNMODELLED)});
    }
    violation_add_doubt(&(violation_search){seg, .found = found}, term_not(ended),
                        "a path was lost; please report this");
}

static void discharge_finished(entry_result *result)
{
    violation_list found = {0};
    discharge_find_unfinished(result->any_frame, &found);
    if (result->untouched)
        discharge_find_unfinished(result->untouched, &found);
    goal_discharge(&result->finished, found, result->pool);
}

/* The violations of one obligation on some paths to the exit at `address`, as far as no waiver lets them off.
 */
static void find_on_paths(goal *claim, segment *seg, const exit_paths *paths, uint64_t address,
                          obligation which, violation_list *found)
{
    const obligation_definition *defined = DEFINITIONS[which];
    term owed = waivers_apply(claim, &(violation_search){seg, .found = found}, address, paths->taken, which);
    const unsigned first = found->count;
    EACH(end, paths->states) {
        const violation_search search = {seg, end->at, event_ends(end->at, END_EXIT) ? end : NULL, found};
        if (!term_may_meet(end->at->path, owed))
            continue;
        if (defined->at_exit && search.end)
            defined->at_exit(&search);
        if (defined->on_the_way)
            defined->on_the_way(&search);
    }
    /* A cut point asserts more than any exit needs. */
    for (violation *each = found->at + first; found->at && each < found->at + found->count; each++) {
        each->when = term_and(each->when, owed);
        each->inconclusive |= paths == &seg->at_cut;
    }
    doubt_exhaustion(seg, found);
}

static void find_in_entry(goal *claim, segment *seg, uint64_t address, obligation which,
                          violation_list *found)
{
    const violation_search search = {seg, .found = found};
    if (!term_is_false(waivers_apply(claim, &search, address, segment_truth(seg, true), which)))
        DEFINITIONS[which]->of_entry(&search);
    doubt_exhaustion(seg, found);
}

/* With no SYSRET to charge it to, an entry that should have one answers for fast-path at its IRETQ. */
static bool is_owed(const entry_result *result, const exit_goals *owed, obligation which)
{
    const obligation_definition *defined = DEFINITIONS[which];
    const segment *untouched = result->untouched;
    if (result->entry->from_kernel || (defined->applies && !defined->applies(result->any_frame)))
        return false;
    /* Some entries never return a frame that nothing has edited. */
    if (defined->frames == OF_UNTOUCHED_FRAME && untouched && untouched->met_editor &&
        !untouched->exits.count)
        return false;
    return which != OBLIGATION_FAST_PATH || owed->instruction != EXIT_IRETQ ||
           (result->entry->rule.fast == CHOICE_YES && !exit_fast_vertices(result->any_frame).count);
}

/* What is claimed of every untouched frame is claimed of nothing if none gets out. */
static void doubt_vacuity(segment *untouched, violation_list *found)
{
    term any = segment_truth(untouched, false);
    EACH(paths, untouched->exits)
        any = term_or(any, paths->taken);
    if (segment_decide(untouched, any) != ANSWER_SATISFIABLE)
        violation_add_doubt(&(violation_search){untouched, .found = found}, segment_truth(untouched, true),
                            "no frame that the callees leave alone was found to reach an exit");
}

static void find_violations(const entry_result *result, exit_goals *owed, obligation which,
                            violation_list *found)
{
    const obligation_definition *defined = DEFINITIONS[which];
    goal *claim = &owed->obligations[which];
    segment *untouched =
        result->entry->rule.via == VIA_SYSCALL && defined->frames != OF_ANY_FRAME ? result->untouched : NULL;
    const exit_paths *paths = exit_paths_to(result->any_frame, owed->address);
    if (paths && (defined->frames != OF_UNTOUCHED_FRAME || !untouched))
        find_on_paths(claim, result->any_frame, paths, owed->address, which, found);
    const exit_goals *onward = result->onward ? entry_exit_at(result->onward, owed->address) : NULL;
    if (onward) {
        claim->rests_on = &onward->obligations[which];
        find_on_paths(claim, result->any_frame, &result->any_frame->at_cut, owed->address, which, found);
    }
    paths = untouched ? exit_paths_to(untouched, owed->address) : NULL;
    if (paths)
        find_on_paths(claim, untouched, paths, owed->address, which, found);
    if (untouched && defined->frames == OF_UNTOUCHED_FRAME)
        doubt_vacuity(untouched, found);
}

static void discharge_obligation(entry_result *result, exit_goals *owed, obligation which)
{
    goal *claim = &owed->obligations[which];
    violation_list found = {0};
    if (!is_owed(result, owed, which)) {
        claim->status = GOAL_INAPPLICABLE;
        return;
    }
    if (!DEFINITIONS[which]->of_entry)
        find_violations(result, owed, which, &found);
    else if (entry_is_finished(result)) /* It asks that a path exists, and a lost one may be it. */
        find_in_entry(claim, result->untouched, owed->address, which, &found);
    else
        return;
    goal_discharge(claim, found, result->pool);
}

static void find_returns_to_user(segment *seg, const exit_paths *paths, violation_list *found)
{
    EACH(end, paths->states) {
        term to_user = paths->instruction == EXIT_IRETQ
                           ? term_not(term_is(term_with(OP_AND, end->leaving.popped.word[FIELD_CS], 3), 0))
                           : segment_truth(seg, true);
        violation_add_doubt(&(violation_search){seg, end->at, end, found}, to_user,
                            "it is reached from kernel mode, and could not be shown to return there");
    }
}

/* `unreached` says why it is not known that a state gets there; or is NULL. */
static void discharge_exit(entry_result *result, uint64_t address, exit_instruction by, const char *unreached)
{
    segment *seg = result->any_frame;
    exit_goals *owed = list_add(result->pool, &result->exits, {.address = address, .instruction = by});
    violation_list found = {0};
    if (unreached)
        violation_add_doubt(&(violation_search){seg, .found = &found}, segment_truth(seg, true),
                            arena_printf(seg->pool, "%s", unreached));
    if (result->entry->from_kernel)
        find_returns_to_user(seg, exit_paths_to(seg, address), &found);
    goal_discharge(&owed->reached, found, result->pool);
    for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++)
        discharge_obligation(result, owed, each);
}

/* The exits that the code from the cut point leads to, if the entry has not reached them by itself. */
static void discharge_onward_exits(entry_result *result, const char *unreached)
{
    segment *seg = result->any_frame;
    EACH(onward, result->onward->exits) {
        if (!entry_exit_at(result, onward->address))
            discharge_exit(result, onward->address, onward->instruction, unreached);
        EACH(end, seg->at_cut.states)
            epilogue_add(result->pool, &result->epilogues, seg, end->at, onward->address,
                         result->onward->epilogues);
    }
    EACH(word, result->onward->words.spoilt)
        list_add(result->pool, &result->words.spoilt, *word);
    result->implicit |= result->onward->implicit;
    EACH(head, result->onward->premises)
        list_include(result->pool, &result->premises, *head);
}

static void discharge_exits(entry_result *result)
{
    segment *seg = result->any_frame;
    const answer is_cut = seg->advice.cut ? segment_decide(seg, seg->at_cut.taken) : ANSWER_UNSATISFIABLE;
    result->onward = is_cut == ANSWER_UNSATISFIABLE ? NULL : seg->advice.cut->onward;
    g_assert(!result->onward || (entry_verdict(result->onward) == VERDICT_PROVED && !result->untouched));
    bool has_fast_exit = false;
    EACH(paths, seg->exits) {
        const answer reached = segment_decide(seg, paths->taken);
        if (reached == ANSWER_UNSATISFIABLE)
            continue;
        has_fast_exit |= paths->instruction != EXIT_IRETQ;
        discharge_exit(result, paths->address, paths->instruction,
                       reached == ANSWER_UNKNOWN ? solver_reason(seg->worker->prover) : NULL);
        EACH(end, paths->states)
            epilogue_add(result->pool, &result->epilogues, seg, end->at, paths->address, (epilogue_list){0});
    }
    if (result->onward)
        discharge_onward_exits(result,
                               is_cut == ANSWER_UNKNOWN ? "the cut point was not shown to be reached" : NULL);
    /* A guard that admits nothing is safe, and breaks fast-path. */
    const vertex_list fast = result->untouched && !has_fast_exit && entry_is_finished(result)
                                 ? exit_fast_vertices(result->untouched)
                                 : (vertex_list){0};
    if (fast.count)
        discharge_exit(result, fast.at[0]->address, fast.at[0]->decoded->exit, "no state reaches this exit");
}

/* True if there is a place where it is owed. */
static bool find_on_the_way_in(segment *seg, const obligation_definition *defined, violation_list *found)
{
    term any = segment_truth(seg, false);
    SEGMENT_EACH(each, seg) {
        void (*find)(const violation_search *) = event_is_note(each, NOTE_HANDOVER) ? defined->at_handover
                                                 : event_ends(each, END_EXIT) && seg->entry->from_kernel
                                                     ? defined->at_return
                                                     : NULL;
        if (find) {
            find(&(violation_search){seg, each, NULL, found});
            any = term_or(any, each->path);
        }
    }
    return segment_decide(seg, any) != ANSWER_UNSATISFIABLE;
}

static void discharge_own(entry_result *result, obligation which)
{
    segment *seg = result->any_frame;
    goal *claim = &result->own[which - EXIT_OBLIGATION_COUNT];
    violation_list found = {0}, owed = {0};
    if (seg->entry->rule.via == VIA_RESUME || which >= FIRST_GATE_OBLIGATION ||
        (!find_on_the_way_in(seg, DEFINITIONS[which], &found) && entry_is_finished(result))) {
        claim->status = GOAL_INAPPLICABLE;
        return;
    }
    term paths = waivers_apply(claim, &(violation_search){seg, .found = &owed}, seg->entry->address,
                               segment_truth(seg, true), which);
    EACH(each, found) {
        each->when = term_and(each->when, paths);
        list_add(seg->pool, &owed, *each);
    }
    doubt_exhaustion(seg, &owed);
    goal_discharge(claim, owed, result->pool);
}

/* Assumptions that leave no state to enter with would prove anything. */
static void refuse_contradiction(segment *seg)
{
    if (seg->error || term_is_true(seg->facts) ||
        segment_decide(seg, segment_truth(seg, true)) != ANSWER_UNSATISFIABLE)
        return;
    g_autoptr(GString) names = g_string_new(NULL);
    EACH(head, seg->premises) {
        if (g_str_equal((*head)->section->kind, "assume"))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*head)->id);
    }
    const char *path = seg->target->options->profile_path;
    fail(&seg->error, "%s: the assumptions (%s) contradict each other or the way in which %s is entered",
         path ? path : seg->target->rules->name, names->str, seg->entry->name);
}

void discharge_take_over(entry_result *result, segment *seg)
{
    if (seg->error && !result->error)
        result->error = g_steal_pointer(&seg->error);
    EACH(head, seg->premises)
        list_include(result->pool, &result->premises, *head);
    EACH(head, seg->claims)
        list_include(result->pool, &result->claims, *head);
    result->implicit |= seg->implicit;
    addresses_unite(result->pool, &result->unread, seg->unread);
    if (seg->mode != SEGMENT_ANY_FRAME || result->error)
        return;
    const address_list alike = seg->entry->family ? seg->entry->family->code : (address_list){0};
    EACH(address, alike)
        g_hash_table_add(result->explored, GSIZE_TO_POINTER(*address));
    footprint_add(result->pool, &result->words, seg);
    EACH(call, seg->summaries)
        list_add(result->pool, &result->summarised, {call->from, call->target});
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_STEP)
            g_hash_table_add(result->explored, GSIZE_TO_POINTER(each->at->address));
    }
}

entry_result *entry_prove(const check_target *target, check_worker *worker, const entry_point *entry,
                          advisor advice)
{
    entry_result *result = entry_result_new(entry);
    result->advice = advice;
    const gint64 start = g_get_monotonic_time();
    result->any_frame = segment_run(target, worker, entry, SEGMENT_ANY_FRAME, advice);
    refuse_contradiction(result->any_frame);
    if (!result->any_frame->error && entry_is_fast(entry))
        result->untouched = segment_run(target, worker, entry, SEGMENT_UNTOUCHED, advice);
    result->exploring = g_get_monotonic_time() - start;
    if (!result->any_frame->error) {
        discharge_finished(result);
        for (obligation each = EXIT_OBLIGATION_COUNT; each < OBLIGATION_COUNT; each++)
            discharge_own(result, each);
        discharge_exits(result);
    }
    discharge_take_over(result, result->any_frame);
    if (result->untouched)
        discharge_take_over(result, result->untouched);
    result->deciding = g_get_monotonic_time() - start - result->exploring;
    return result;
}
