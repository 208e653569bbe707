/* The path must not be the solver's whim, or two links of one kernel would differ. So everything that a
 * branch depends on gets a soft constraint: the plainest caller, no features, and a kernel whose words are
 * zero. */
#include "review/ordinary.h"

#include "check/obligations/fast_path.h"
#include "check/segment/formula.h"
#include "smt/term/rewrite.h"
#include "spec/x86/ordinary.h"

static void prefer(term_list *soft_constraints, term condition)
{
    if (!term_is_constant(condition))
        term_list_add(soft_constraints, condition);
}

static void prefer_plain_frame(term_list *soft_constraints, const segment *seg, const frame *fields)
{
    const choice via = seg->entry->rule.via;
    const frame plain = ordinary_example(
        &seg->cpu, via == VIA_SYSCALL32 || via == VIA_SYSENTER ? EXIT_SYSRETL : EXIT_SYSRETQ);
    for (field each = FIELD_COUNT; --each > FIELD_RAX;)
        prefer(soft_constraints, term_equal(fields->word[each], plain.word[each]));
}

static bool has_new(GHashTable *seen, term_list variables)
{
    EACH(each, variables) {
        if (!g_hash_table_contains(seen, *each))
            return true;
    }
    return false;
}

static void prefer_quiet_kernel(term_list *soft_constraints, const segment *seg, term returns,
                                bool is_isolated)
{
    term rare = term_truth(seg->store, false);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    term_list zeros = {0};
    term tables = term_only_variable(seg->initial->word[CPU_CR3]);
    if (is_isolated && tables) /* They are the user's half, so not at zero. */
        g_hash_table_add(seen, (void *)tables);
    SEGMENT_EACH(each, seg) {
        if (each->kind != EVENT_STEP)
            continue;
        const bool is_rare = each->at->decoded->flow == FLOW_TRAP || (each->in_loop && each->at->loop_end);
        const bool is_branch = each->at->decoded->flow == FLOW_BRANCH && each->value[0];
        const term_list variables = is_branch ? term_variables(each->value[0]) : (term_list){0};
        if (!(is_rare || has_new(seen, variables)) || !term_may_meet(each->path, returns))
            continue;
        rare = is_rare ? term_or(rare, each->path) : rare;
        for (unsigned i = 0; i < variables.count; i++) {
            term word = variables.at[i];
            if (g_hash_table_add(seen, (void *)word))
                prefer(&zeros, word->width ? term_is(word, 0) : term_not(term_of_atom(word)));
        }
    }
    prefer(soft_constraints, term_not(rare));
    EACH(each, zeros)
        prefer(soft_constraints, *each);
}

static term isolated(segment *seg)
{
    const formula *stated = seg->target->rules->machine.isolation;
    term holds =
        stated ? formula_holds(seg, &FORMULA_MAY_WAIT, stated, state_copy(seg->space, seg->initial), NULL)
               : NULL;
    return holds ? holds : term_truth(seg->store, false);
}

static void gather_events(ordinary_path *path)
{
    path->events = arena_pointers(path->seg->pool);
    SEGMENT_EACH(each, path->seg) {
        const bool counts = each->kind == EVENT_STEP || each->kind == EVENT_LOAD || each->kind == EVENT_STORE;
        if (counts && model_value(path->values, each->path))
            g_ptr_array_add(path->events, (void *)each);
    }
}

/* As solver_prefer, for constraints that nearly all hold already or yield to a guess. A feature that is
 * settled makes the formula smaller. */
static answer prefer_in_order(solver *prover, term required, term_list soft_constraints, model **values)
{
    term_list kept = {0};
    term_list_add(&kept, required);
    const answer result = solver_satisfy(prover, kept.at, kept.count, values);
    for (unsigned i = 0; i < soft_constraints.count && result == ANSWER_SATISFIABLE; i++) {
        term wanted = soft_constraints.at[i];
        const bool is_feature = wanted->operand[0]->op == OP_VARIABLE;
        term_list_add(&kept, wanted);
        if (!model_value(*values, wanted) &&
            ((is_feature && !term_may_meet(kept.at[0], wanted)) ||
             solver_satisfy(prover, kept.at, kept.count, values) != ANSWER_SATISFIABLE))
            kept.count--;
        else if (is_feature)
            kept.at[0] = term_and(kept.at[0], kept.at[--kept.count]);
    }
    return result;
}

answer ordinary_find(const entry_result *checked, isolation setting, ordinary_path *path)
{
    /* Some entries never return without an edit of the frame. */
    const bool untouched = checked->untouched && checked->untouched->exits.count;
    segment *seg = untouched ? checked->untouched : checked->any_frame;
    term returns = term_truth(seg->store, false), fast = returns;
    EACH(paths, seg->exits) {
        returns = term_or(returns, paths->taken);
        fast = paths->instruction == EXIT_IRETQ ? fast : term_or(fast, paths->taken);
    }
    term chosen = setting == ISOLATION_ON ? isolated(seg) : term_not(isolated(seg));
    term required = term_and(term_and(returns, chosen), term_and(seg->facts, fast_path_ordinary(seg)));
    term_list soft_constraints = {0};
    prefer_plain_frame(&soft_constraints, seg, &seg->user);
    EACH(each, seg->features)
        prefer(&soft_constraints, term_not(each->value));
    /* Where callees rewrite the frame, they are preferred to leave it plain. */
    EACH(paths, seg->exits) {
        for (unsigned i = 0; i < paths->states.count && !untouched; i++) {
            const frame left = segment_reference(paths->states.at[i].at->snapshot);
            prefer_plain_frame(&soft_constraints, seg, &left);
        }
    }
    prefer(&soft_constraints, fast);
    prefer_quiet_kernel(&soft_constraints, seg, returns, setting == ISOLATION_ON);

    *path = (ordinary_path){.seg = seg};
    const answer result = prefer_in_order(seg->worker->prover, required, soft_constraints, &path->values);
    if (result != ANSWER_SATISFIABLE)
        return result;
    arena_adopt(seg->pool, path->values, (GDestroyNotify)model_free);
    EACH(paths, seg->exits)
        path->exit = model_value(path->values, paths->taken) ? paths->instruction : path->exit;
    gather_events(path);
    return result;
}
