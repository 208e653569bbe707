#include "check/infer/refine.h"

#include "check/obligations/violation.h"
#include "exec/abstract/callee_effects.h"
#include "smt/term/rewrite.h"

enum { CALLEE_EFFECTS_BUDGET = 20000 };

/* A register is known to come from its callee. A word of memory is only blamed on the latest, and not on the
 * handler where a guard is in plain sight. */
static bool enter_sources(refinement *entered, const entry_segments *segments, term condition,
                          unsigned reason, bool by_memory)
{
    const segment *seg = segments->any_frame;
    bool added = false;
    g_autoptr(GPtrArray) variables = term_variables(condition);
    for (guint i = 0; i < variables->len; i++) {
        term variable = variables->pdata[i];
        void *callee = g_hash_table_lookup(seg->outputs, variable);
        const unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(entered, callee));
        if (!callee || g_str_equal(variable->name, "interrupts") != (reason == ENTER_FOR_INTERRUPTS) || known)
            continue;
        const bool is_memory = g_str_equal(variable->name, "memory");
        if ((is_memory || variable->tags & TAINT_FRAME) &&
            GPOINTER_TO_SIZE(callee) == seg->first_summarised && (!is_memory || refine_sees_guard(segments)))
            continue;
        const callee_effects seen =
            callee_effects_of(seg->worker->text, GPOINTER_TO_SIZE(callee), CALLEE_EFFECTS_BUDGET);
        if (is_memory && !by_memory)
            continue;
        if (reason == ENTER_FOR_INTERRUPTS && !seen.disables_interrupts)
            continue;
        g_hash_table_insert(entered, callee, GUINT_TO_POINTER(reason));
        added = true;
    }
    return added;
}

static bool is_refuted(const entry_result *result, obligation first, obligation last)
{
    for (guint i = 0; i < result->routes->len; i++) {
        const route_result *judged = &g_array_index(result->routes, route_result, i);
        for (obligation each = first; each <= last; each++) {
            if (judged->obligations[each] && node_verdict(judged->obligations[each]) == VERDICT_REFUTED)
                return true;
        }
    }
    return false;
}

static bool is_waived(const check_target *target, uint64_t exit)
{
    for (guint i = 0; i < target->rules->waivers->len; i++) {
        const waiver *each = target->rules->waivers->pdata[i];
        if (!each->obligations && profile_matches(each->exits, target_symbol(target, exit)))
            return true;
    }
    return false;
}

/* An entry that lacks a kind of exit may leave from a callee. One that has it does not need a handler's way
 * of starting a new task, which is another entry's business. */
static bool enter_outgoing(refinement *entered, const entry_segments *segments)
{
    const segment *seg = segments->any_frame;
    bool has_fast = false, has_slow = false, added = false;
    for (guint i = 0; i < segments->routes->len; i++)
        *(((const exit_paths *)segments->routes->pdata[i])->instruction == EXIT_IRETQ ? &has_slow
                                                                                      : &has_fast) = true;
    for (guint i = 0; i < seg->outgoing->len; i++) {
        void *callee = seg->outgoing->pdata[i];
        const callee_effects seen =
            callee_effects_of(seg->worker->text, GPOINTER_TO_SIZE(callee), CALLEE_EFFECTS_BUDGET);
        const bool needs_slow = !has_slow && (!has_fast || !seen.returns);
        const uint64_t exit = !has_fast && seen.fast_exit ? seen.fast_exit : needs_slow ? seen.slow_exit : 0;
        if (exit && !is_waived(seg->target, exit) && !g_hash_table_contains(entered, callee))
            added = g_hash_table_insert(entered, callee, GUINT_TO_POINTER(ENTER_FOR_DECISION));
    }
    return added;
}

/* The tests that this route needs and another does not. What all of them wait for is left out. */
static term decision(const GPtrArray *routes, const exit_paths *way)
{
    term any = way->taken, tests = term_truth(any->store, true);
    for (guint i = 0; i < routes->len; i++)
        any = term_or(any, ((const exit_paths *)routes->pdata[i])->taken);
    g_autoptr(GPtrArray) atoms = term_atoms(way->taken);
    for (guint i = 0; i < atoms->len * 2; i++) {
        term atom = atoms->pdata[i / 2];
        if (term_is_false(term_assuming(way->taken, atom, i % 2)) &&
            !term_is_false(term_assuming(any, atom, i % 2)))
            tests = term_and(tests, term_of_atom(atom));
    }
    return tests;
}

bool refine(refinement *entered, const entry_result *result, const entry_segments *segments)
{
    const segment *seg = segments->any_frame;
    bool added = false;
    if (seg->target->rules->machine.enter_by_name == CHOICE_YES)
        return false;
    if (enter_outgoing(entered, segments))
        return true;
    const bool undecided = is_refuted(result, OBLIGATION_EQUIVALENCE, OBLIGATION_NO_KERNEL_FAULT);
    const bool work_unseen = is_refuted(result, OBLIGATION_NO_PENDING_WORK, OBLIGATION_NO_PENDING_WORK);
    for (unsigned by_memory = 0; by_memory < 2 && !added; by_memory++) {
        for (guint i = 0; i < segments->routes->len; i++) {
            const exit_paths *way = segments->routes->pdata[i];
            term blamed = by_memory && !work_unseen && segments->routes->len > 1
                              ? decision(segments->routes, way)
                              : way->taken;
            if ((undecided && way->instruction != EXIT_IRETQ) || work_unseen)
                added = enter_sources(entered, segments, blamed, ENTER_FOR_DECISION, by_memory) || added;
        }
    }
    for (guint i = 0; i < seg->borrowers->len && !added; i++) {
        void *callee = seg->borrowers->pdata[i];
        if (is_refuted(result, OBLIGATION_EQUIVALENCE, OBLIGATION_FAST_PATH) &&
            !g_hash_table_contains(entered, callee))
            added = g_hash_table_insert(entered, callee, GUINT_TO_POINTER(ENTER_FOR_DECISION));
    }
    if (added || !is_refuted(result, OBLIGATION_NO_IRQ_WINDOW, OBLIGATION_NO_PENDING_WORK))
        return added;
    for (guint i = 0; i < segments->routes->len; i++) {
        EXIT_STATE_EACH(end, (const exit_paths *)segments->routes->pdata[i])
            added = enter_sources(entered, segments, end->at->snapshot->word[CPU_IF], ENTER_FOR_INTERRUPTS,
                                  false) ||
                    added;
    }
    return added;
}

bool refine_sees_guard(const entry_segments *segments)
{
    for (guint i = 0; i < segments->routes->len; i++) {
        const exit_paths *way = segments->routes->pdata[i];
        if (way->instruction != EXIT_IRETQ && way->taken->tags & TAINT_FRAME)
            return true;
    }
    return false;
}
