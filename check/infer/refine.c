#include "check/infer/refine.h"

#include "check/infer/blame.h"
#include "check/infer/call_plan.h"
#include "check/infer/frame_hints.h"
#include "check/infer/returned_frame.h"
#include "check/infer/work_loop.h"
#include "check/proof/callee.h"
#include "check/proof/discharge.h"
#include "check/proof/work_summary.h"
#include "check/segment/frame_layout.h"
#include "smt/term/rewrite.h"

enum {
    REFINEMENT_LIMIT = 12,
    SEARCH_BUDGET = 20000,
    INTERRUPT_STEPS = 5000,
    LATE_HELPER_SIZE = 200,
    HALT_SIZE = 12
};

typedef struct {
    refinement *entered;
    const entry_result *result;
    const segment *seg;
    GHashTable *outputs;
    bool added;
    bool guard_holds; /* so a callee that only rewrote the frame has decided nothing that matters */
} search;

static void enter(search *work, uint64_t address, unsigned reason)
{
    /* In a large image, one callee that is entered for a fault that is real leads to hundreds. */
    const bool is_bounded = !work->seg->target->is_large || callee_census(work->seg, address)->complete;
    if (address && is_bounded && !g_hash_table_contains(work->entered, GSIZE_TO_POINTER(address)))
        work->added = g_hash_table_insert(work->entered, GSIZE_TO_POINTER(address), GUINT_TO_POINTER(reason));
}

/* On a weak suspicion. A kernel's whole tree of handlers is not worth it, unless the work loop may be in
 * there. */
static void enter_if_small(search *work, uint64_t address, unsigned reason)
{
    const segment *seg = work->seg;
    if (seg->target->is_large || seg->work_flags || callee_census(seg, address)->size < CENSUS_BUDGET)
        enter(work, address, reason);
}

/* True if the explored code itself tests the frame on its way to a SYSRET. */
static bool sees_guard(const segment *seg)
{
    EACH(paths, seg->exits) {
        if (paths->instruction != EXIT_IRETQ && paths->taken->tags & TAINT_FRAME)
            return true;
    }
    return false;
}

/* It may turn them off again, or else be small, and have an STI that its arguments rule out. */
static bool may_keep_interrupts_off(const segment *seg, uint64_t function)
{
    const census *seen = census_of(seg->worker, function, SEARCH_BUDGET);
    return seen->disables_interrupts ||
           (!seg->target->is_large && seen->complete && seen->size <= LATE_HELPER_SIZE);
}

/* A register is known to come from its callee. A word of memory is only blamed on the latest, and not on the
 * handler where a guard is in plain sight. */
static void enter_sources(search *work, term condition, unsigned reason, bool by_memory)
{
    const segment *seg = work->seg;
    const term_list variables = term_variables(condition);
    for (unsigned i = 0; i < variables.count; i++) {
        term variable = variables.at[i];
        const uint64_t source = GPOINTER_TO_SIZE(g_hash_table_lookup(work->outputs, variable));
        const bool is_memory = g_str_equal(variable->name, "memory");
        if (!source || g_str_equal(variable->name, "interrupts") != (reason == ENTER_FOR_EFFECTS) ||
            (is_memory && !by_memory) || (work->guard_holds && variable->tags & TAINT_FRAME))
            continue;
        if (source == seg->summaries.at->target &&
            (is_memory ? sees_guard(seg) : variable->tags & TAINT_FRAME))
            continue;
        if (reason != ENTER_FOR_EFFECTS || may_keep_interrupts_off(seg, source))
            (is_memory || reason == ENTER_FOR_EFFECTS ? enter_if_small : enter)(
                work, source, work->guard_holds && is_memory ? ENTER_FOR_EFFECTS : reason);
    }
}

/* An entry that lacks a kind of exit may leave from a callee. One that has it does not need a handler's way
 * of starting a new task, which is another entry's business. */
static void enter_outgoing(search *work)
{
    const segment *seg = work->seg;
    bool has_fast = false, has_slow = false;
    EACH(paths, seg->exits)
        *(paths->instruction == EXIT_IRETQ ? &has_slow : &has_fast) = true;
    /* In a large image, no interrupt leaves by SYSRET from a callee, and the search is long. */
    const bool lacks_none = has_slow && (has_fast || (seg->target->is_large && !entry_is_fast(seg->entry)));
    EACH(call, seg->summaries) {
        const census *glimpsed = callee_census(seg, call->target);
        if (!glimpsed->fast_exit && !glimpsed->slow_exit)
            continue;
        const census seen = lacks_none ? *glimpsed : *census_of(seg->worker, call->target, SEARCH_BUDGET);
        const bool needs_slow = !has_slow && (!has_fast || !seen.returns);
        const uint64_t exit = !has_fast && seen.fast_exit ? seen.fast_exit : needs_slow ? seen.slow_exit : 0;
        const bool is_explored =
            g_hash_table_contains(work->result->explored, GSIZE_TO_POINTER(call->target));
        if (is_explored || (exit && !target_waiver_of_exit(seg->target, exit)))
            (seg->layouts.count && !layout_first(seg)->in_block ? enter : enter_if_small)(work, call->target,
                                                                                          ENTER_FOR_DECISION);
    }
}

/* The tests that this exit needs and another does not. What all of them wait for is left out. */
static term decision(const segment *seg, const exit_paths *paths)
{
    term any = paths->taken, tests = segment_truth(seg, true);
    EACH(other, seg->exits)
        any = term_or(any, other->taken);
    const term_list atoms = term_atoms(paths->taken);
    for (unsigned i = 0; i < atoms.count * 2; i++) {
        term atom = atoms.at[i / 2];
        if (term_is_false(term_assuming(paths->taken, atom, i % 2)) &&
            !term_is_false(term_assuming(any, atom, i % 2)))
            tests = term_and(tests, term_of_atom(atom));
    }
    return tests;
}

static term when_work_is_read(const segment *seg)
{
    const place flags = place_of(seg->space, seg->work_flags);
    term any = segment_truth(seg, false);
    SEGMENT_EACH(each, seg) {
        if (each->kind == EVENT_LOAD && places_apart_by(place_of(seg->space, each->value[0]), flags, 0, 7))
            any = term_or(any, each->path);
    }
    return any;
}

/* In a large image, a path that comes to the exit work and still leaves some undone blames no callee's
 * result. */
static bool may_skip_work(const search *work)
{
    EACH(owed, work->result->exits) {
        const goal *claim = &owed->obligations[OBLIGATION_NO_PENDING_WORK];
        const violation *found = &claim->counterexample;
        if (claim->status == GOAL_REFUTED &&
            (!work->seg->target->is_large ||
             segment_decide(found->seg, term_and(found->when, when_work_is_read(found->seg))) !=
                 ANSWER_SATISFIABLE))
            return true;
    }
    return false;
}

static void enter_deciders(search *work, bool by_memory)
{
    const bool undecided = entry_refutes(work->result, OBLIGATION_EQUIVALENCE, OBLIGATION_NO_KERNEL_FAULT);
    const bool work_unseen = may_skip_work(work);
    const bool narrows = by_memory && !work_unseen && work->seg->exits.count > 1;
    work->guard_holds = !undecided;
    EACH(paths, work->seg->exits) {
        if ((undecided && paths->instruction != EXIT_IRETQ) || work_unseen)
            enter_sources(work, narrows ? decision(work->seg, paths) : paths->taken, ENTER_FOR_DECISION,
                          by_memory);
    }
}

/* POPF may have loaded what a callee had saved and returned. */
static void enter_flag_savers(search *work)
{
    SEGMENT_EACH(each, work->seg) {
        if (each->kind == EVENT_LOAD && each->at->decoded->mnemonic == ZYDIS_MNEMONIC_POPFQ &&
            each->value[1]->tags & (TAINT_RESULT | TAINT_KERNEL))
            enter_sources(work, each->value[1], ENTER_FOR_DECISION, false);
    }
}

/* An STI or a POPF may go by what a small callee has saved, in any form. */
static void enter_flag_keepers(search *work)
{
    const segment *seg = work->seg;
    for (unsigned i = 1; i < seg->summaries.count && seg->entered.count && !seg->target->is_large; i++) {
        const census *seen = callee_census(seg, seg->summaries.at[i].target);
        if (seen->complete && seen->disables_interrupts && seen->size <= LATE_HELPER_SIZE)
            enter(work, seg->summaries.at[i].target, ENTER_FOR_EFFECTS);
    }
}

static void enter_borrower(search *work)
{
    EACH(call, work->seg->summaries) {
        if (!work->added && blame_may_answer_by_pointer(work->seg, call))
            enter_if_small(work, call->target, ENTER_FOR_DECISION);
    }
}

static bool writes_callers_stack(const summary *call)
{
    EACH(output, call->outputs) {
        if (g_str_equal((*output)->name, "local"))
            return true;
    }
    return false;
}

/* A summary is coarse about a register or a local that the ABI would have kept, and about a store after the
 * test for work. */
static void enter_suspects(search *work)
{
    const bool work_unseen =
        entry_refutes(work->result, OBLIGATION_NO_PENDING_WORK, OBLIGATION_NO_PENDING_WORK);
    const bool is_only_window =
        !entry_refutes(work->result, 0, OBLIGATION_NO_IRQ_WINDOW - 1) &&
        !entry_refutes(work->result, OBLIGATION_NO_IRQ_WINDOW + 1, EXIT_OBLIGATION_COUNT - 1);
    EACH(call, work->seg->summaries) {
        const census *seen = callee_census(work->seg, call->target);
        if (is_only_window && !seen->complete && !seen->sets_flags)
            continue;
        const callee_effects *effects = &callee_at(work->seg, call->target)->effects;
        const bool is_late = call->before->word[GHOST_UNSEEN_WORK]->ones != UINT64_MAX &&
                             (!effects->enables_interrupts || effects->interrupts == IF_KEPT);
        if (effects->written & ~(field_set)CALLER_SAVED || writes_callers_stack(call) ||
            (work_unseen && is_late && effects->stores))
            enter_if_small(work, call->target, ENTER_FOR_EFFECTS);
    }
}

/* A small helper that runs once the frame has been tested seldom rewrites it. */
static void enter_late_helpers(search *work)
{
    EACH(call, work->seg->summaries) {
        const census *seen = callee_census(work->seg, call->target);
        if (call->before->path->tags & TAINT_FRAME && seen->complete && seen->size <= LATE_HELPER_SIZE)
            enter(work, call->target, ENTER_FOR_DECISION);
    }
}

/* The callees' effects have told what they could. Entering a whole tree of them seldom tells more. */
static void enter_for_interrupts(search *work)
{
    if (work->seg->explored.steps > INTERRUPT_STEPS ||
        (work->seg->target->undoes_sti && work->seg->has_doubtful_callee))
        return;
    EACH(paths, work->seg->exits) {
        EACH(end, paths->states)
            enter_sources(work, end->at->snapshot->word[CPU_IF], ENTER_FOR_EFFECTS, false);
    }
    if (work->added || !entry_refutes(work->result, OBLIGATION_NO_PENDING_WORK, OBLIGATION_NO_PENDING_WORK))
        return;
    /* A callee that holds the last CLI may hold the test for work too. */
    EACH(call, work->seg->summaries) {
        if (callee_at(work->seg, call->target)->effects.interrupts & IF_OFF &&
            callee_census(work->seg, call->target)->disables_interrupts)
            enter(work, call->target, ENTER_FOR_EFFECTS);
    }
}

static bool is_followed_by_call(const segment *seg, const event *first)
{
    SEGMENT_EACH(each, seg) {
        if (each > first && event_is_note(each, NOTE_HANDOVER) &&
            term_is_true(term_implies(first->path, each->path)))
            return true;
    }
    return false;
}

/* A small callee that entry code calls too early for C may be a part of that code. One that is given the
 * frame as the first is the handler. */
static void enter_entry_code(search *work)
{
    for (obligation each = EXIT_OBLIGATION_COUNT; each < OBLIGATION_COUNT; each++) {
        const goal *claim = entry_own_goal(work->result, each);
        const event *at = claim->status == GOAL_REFUTED ? claim->counterexample.until : NULL;
        if (!at || !event_is_note(at, NOTE_HANDOVER) || !at->at->decoded || !at->at->decoded->is_direct)
            continue;
        const handover *call = at->detail;
        const census *seen = callee_census(work->seg, call->handler);
        const bool is_given_frame = at->snapshot->frame_base && layout_argument(work->seg, at->snapshot);
        if (seen->complete && seen->size <= LATE_HELPER_SIZE &&
            (!call->is_first || (!call->returns && seen->size <= HALT_SIZE && !seen->stores) ||
             (!is_given_frame && is_followed_by_call(work->seg, at))))
            enter(work, call->handler, ENTER_AS_ENTRY_CODE);
    }
}

/* A handler with no exit work may never return to user mode, as for a double fault. Its own code tells. */
static void enter_fatal_handler(search *work)
{
    const segment *seg = work->seg;
    uint64_t handler = 0;
    EACH(call, seg->summaries) {
        if (!handler || (call->before->frame_base && layout_argument(seg, call->before)))
            handler = call->target;
    }
    if (seg->target->is_large && !entry_is_call(seg->entry) && handler && !seg->handlers.count)
        work->added = g_hash_table_insert(work->entered, GSIZE_TO_POINTER(handler),
                                          GUINT_TO_POINTER(ENTER_FOR_EFFECTS));
}

/* Then that is what the refutation shows, and no callee is to blame. An entry may have the same loop inlined.
 */
static bool has_weak_contract(const search *work)
{
    const check_target *target = work->seg->target;
    EACH(call, work->seg->summaries) {
        if (work_contract_is_weak(target, work_contract_of(work->seg, call->before, call->target)))
            return true;
    }
    EACH(each, target->work_contracts) {
        if (work_contract_is_weak(target, *each))
            return !may_skip_work(work);
    }
    return false;
}

static bool add_hint(refinement *entered, void *key, field_set hinted)
{
    const field_set known = GPOINTER_TO_UINT(g_hash_table_lookup(entered, key));
    if (hinted & ~known)
        g_hash_table_insert(entered, key, GUINT_TO_POINTER(known | hinted));
    return hinted & ~known;
}

static bool correct_frame(refinement *entered, const entry_result *result)
{
    const frame_hints hints =
        entry_verdict(result) == VERDICT_REFUTED ? frame_hints_from(result->any_frame) : (frame_hints){0};
    const bool pads = add_hint(entered, REFINED_PADDING, hints.padding);
    return add_hint(entered, REFINED_OUTLYING, hints.outlying) || pads;
}

/* The likeliest first. */
static void enter_blamed(search *work)
{
    const entry_result *result = work->result;
    work->outputs = blame_outputs(work->seg);
    enter_flag_savers(work);
    if (!work->added)
        enter_deciders(work, false);
    if (!work->added)
        enter_deciders(work, true);
    if (entry_refutes(result, OBLIGATION_EQUIVALENCE, OBLIGATION_FAST_PATH))
        enter_borrower(work);
    if (!work->added && entry_refutes(result, OBLIGATION_EQUIVALENCE, OBLIGATION_NO_KERNEL_FAULT))
        enter_late_helpers(work);
    if (!work->added)
        enter_suspects(work);
    if (!work->added && entry_refutes(result, OBLIGATION_NO_IRQ_WINDOW, OBLIGATION_NO_PENDING_WORK))
        enter_for_interrupts(work);
    if (!work->added && entry_refutes(result, OBLIGATION_NO_IRQ_WINDOW, OBLIGATION_NO_IRQ_WINDOW))
        enter_flag_keepers(work);
}

/* Adds to `entered` the callees that may be why `result` is no proof. False if there are none. */
static bool refine(refinement *entered, const entry_result *result)
{
    search work = {entered, result, .seg = result->any_frame};
    if (result->error || work.seg->target->rules->machine.enter_by_name == CHOICE_YES)
        return false;
    if (correct_frame(entered, result))
        return true;
    if (!entry_is_finished(result) && propose_returned_frames(entered, work.seg))
        return true;
    enter_entry_code(&work);
    if (work.added || result->entry->from_kernel)
        return work.added;
    if (!result->entry->is_resumed)
        enter_outgoing(&work);
    if (work.added || !entry_refutes(result, 0, EXIT_OBLIGATION_COUNT - 1))
        return work.added;
    if (work.seg->entry->gate && work.seg->entry->gate->vector == VECTOR_DF)
        enter_fatal_handler(&work);
    if (work.added || (has_weak_contract(&work) &&
                       !entry_refutes(result, OBLIGATION_NO_IRQ_WINDOW, OBLIGATION_NO_IRQ_WINDOW)))
        return work.added;
    if (work.seg->target->exit_work.count &&
        entry_refutes(result, OBLIGATION_NO_IRQ_WINDOW, OBLIGATION_NO_PENDING_WORK) &&
        g_hash_table_insert(entered, NULL, GUINT_TO_POINTER(true)))
        return true;
    enter_blamed(&work);
    return work.added;
}

/* True if the last CLI and the test for work may both lie in code that was summarised. */
static bool misses_exit_work(const entry_result *result)
{
    const segment *seg = result->any_frame;
    return seg->target->is_large && seg->work_flags &&
           entry_refutes(result, OBLIGATION_NO_IRQ_WINDOW, OBLIGATION_NO_IRQ_WINDOW) &&
           term_is_false(when_work_is_read(seg));
}

/* A refutation that may come only from what is not known of a callee must stand without that callee's help.
 */
static entry_result *without_doubts(const check_target *target, check_worker *worker, entry_result *result,
                                    refinement *entered)
{
    if (result->error || !entry_refutes(result, OBLIGATION_NO_IRQ_WINDOW, OBLIGATION_NO_PENDING_WORK))
        return result;
    const bool is_blind = misses_exit_work(result);
    if (!is_blind && !result->any_frame->has_doubtful_callee)
        return result;
    g_hash_table_insert(entered, is_blind ? REFINED_BLIND : REFINED_HOPEFUL, GUINT_TO_POINTER(true));
    entry_result *again = entry_prove(target, worker, result->entry, call_planner(entered));
    again->exploring += result->exploring;
    again->deciding += result->deciding;
    entry_result_free(result);
    return again;
}

static bool refutes_more(const entry_result *refined, const entry_result *result)
{
    bool gains = false, loses = false;
    for (obligation each = 0; each < EXIT_OBLIGATION_COUNT; each++) {
        gains = gains || (entry_refutes(refined, each, each) && !entry_refutes(result, each, each));
        loses = loses || (!entry_refutes(refined, each, each) && entry_refutes(result, each, each));
    }
    return gains && !loses && entry_verdict(result) == VERDICT_REFUTED;
}

entry_result *refine_entry(const check_target *target, check_worker *worker, const entry_point *entry)
{
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    entry_result *result = entry_prove(target, worker, entry, call_planner(entered));
    for (unsigned round = 0; round < REFINEMENT_LIMIT; round++) {
        g_autoptr(GHashTable) more = g_hash_table_new(NULL, NULL);
        table_add_all(more, entered);
        if (!refine(more, result))
            break;
        entry_result *refined = entry_prove(target, worker, entry, call_planner(more));
        /* A refutation of a guard that is in plain sight is worth more than "unknown" inside a handler. In a
         * large image, more code only brings more summaries to blame. */
        const bool is_worse = (!entry_is_finished(refined) && entry_is_finished(result) &&
                               sees_guard(result->any_frame) && !solver_out_of_time(worker->prover)) ||
                              (target->is_large && refutes_more(refined, result));
        entry_result *kept = is_worse ? result : refined, *dropped = is_worse ? refined : result;
        kept->exploring += dropped->exploring;
        kept->deciding += dropped->deciding;
        entry_result_free(dropped);
        result = kept;
        if (is_worse)
            break;
        g_hash_table_unref(entered);
        entered = g_steal_pointer(&more);
    }
    result = without_doubts(target, worker, result, entered);
    arena_adopt(result->pool, g_steal_pointer(&entered), (GDestroyNotify)g_hash_table_unref);
    return result;
}
