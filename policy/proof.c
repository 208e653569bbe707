#include "policy/proof.h"

#include "check/explain/counterexample.h"
#include "check/explain/expression_print.h"
#include "result/standing.h"
#include "spec/x86/ordinary.h"

enum { SAFETY_COUNT = OBLIGATION_FAST_PATH, SHORT_RUN = 2, FEW_CLAUSES = 16, MOST_ROUNDS = 16 };

typedef struct {
    arena *pool;
    solver *prover;
    const policy *rules;
    machine cpu;
    return_pair leaving;
    term assumed, ordinary;
    term *holds;   /* for each clause */
    bool *in_play; /* for each clause: the solver is told of it */
    term keeps[SAFETY_COUNT];
    verdict verdicts[SAFETY_COUNT + 1];
} proof;

/* A run of clauses. */
typedef struct {
    unsigned first, count;
} clause_run;

static const clause_run NO_CLAUSE = {0, 0}, EVERY_CLAUSE = {0, UINT_MAX};

static bool is_in(clause_run run, unsigned index)
{
    return index - run.first < run.count;
}

static term admitted_without(const proof *work, clause_run dropped, bool only_in_play)
{
    term all = term_truth(work->cpu.amd->store, true);
    for (unsigned i = 0; i < work->rules->clauses->len; i++) {
        if (!is_in(dropped, i) && (work->in_play[i] || !only_in_play))
            all = term_and(all, work->holds[i]);
    }
    return all;
}

/* Brings into play the clauses that refuse the state, or all if that has been tried too often. */
static bool refuses_anew(proof *work, clause_run dropped, model *state, bool bring_all)
{
    bool is_refused = false;
    for (unsigned i = 0; i < work->rules->clauses->len; i++) {
        if (is_in(dropped, i) || work->in_play[i])
            continue;
        const bool refuses = !model_value(state, work->holds[i]);
        work->in_play[i] = refuses || bring_all;
        is_refused |= refuses;
    }
    return is_refused;
}

/* Can the formula hold of a state that every clause but the dropped ones admits? Z3's time grows faster than
 * a formula, so it is told of a clause of a long policy only once that has refused one of its answers. */
static answer find(proof *work, clause_run dropped, term formula, model **readable)
{
    for (unsigned round = 1;; round++) {
        g_autoptr(model) state = NULL;
        const term asked = term_and(work->assumed, term_and(admitted_without(work, dropped, true), formula));
        const answer result = readable ? counterexample_find(work->prover, &work->cpu, &work->leaving, asked,
                                                             (term_list){0}, &state)
                                       : solver_decide(work->prover, asked, &state);
        if (result == ANSWER_SATISFIABLE && refuses_anew(work, dropped, state, round == MOST_ROUNDS))
            continue;
        if (readable)
            *readable = g_steal_pointer(&state);
        return result;
    }
}

/* Records such a state, or why the solver could not tell. */
static answer show(proof *work, node *parent, const char *element, clause_run dropped, term formula)
{
    g_autoptr(model) example = NULL;
    const answer result = find(work, dropped, formula, &example);
    if (result == ANSWER_SATISFIABLE)
        counterexample_record(
            parent, element, &work->cpu, &work->leaving,
            term_and(work->assumed, term_and(admitted_without(work, dropped, false), formula)), example);
    if (result == ANSWER_UNKNOWN)
        node_add_text(parent, "reason", "%s", solver_reason(work->prover));
    return result;
}

/* The same for a state that some clause refuses, which is sought a few clauses at a time. */
static answer show_refused(proof *work, node *parent, const char *element, term formula)
{
    answer result = ANSWER_UNSATISFIABLE;
    const unsigned count = work->rules->clauses->len;
    for (unsigned first = 0; first < count && result == ANSWER_UNSATISFIABLE; first += FEW_CLAUSES) {
        term admits = work->holds[first];
        for (unsigned i = first + 1; i < MIN(first + FEW_CLAUSES, count); i++)
            admits = term_and(admits, work->holds[i]);
        result = show(work, parent, element, EVERY_CLAUSE, term_and(formula, term_not(admits)));
    }
    return result;
}

static bool is_impossible(proof *work, clause_run dropped, term formula)
{
    return find(work, dropped, formula, NULL) == ANSWER_UNSATISFIABLE;
}

/* Without this, fast-path could hold of nothing. */
static bool check_assumptions(proof *work, GError **error)
{
    const char *name = work->rules->file ? work->rules->file : work->rules->name;
    for (va_bits width = VA_BITS_48; work->rules->assumptions->len && width <= VA_BITS_57; width++) {
        const term here = width == VA_BITS_57 ? work->cpu.la57 : term_not(work->cpu.la57);
        if (term_is_false(here))
            continue;
        const int bits = width == VA_BITS_57 ? 57 : 48;
        if (is_impossible(work, EVERY_CLAUSE, here))
            return fail(error, "%s: the assumptions contradict each other or a standing one, at %d bits",
                        name, bits);
        const answer usual =
            solver_decide(work->prover, term_and(work->assumed, term_and(here, work->ordinary)), NULL);
        if (usual != ANSWER_SATISFIABLE)
            return fail(error, "%s: %s", name,
                        usual == ANSWER_UNKNOWN ? solver_reason(work->prover)
                                                : "the assumptions exclude every ordinary frame");
    }
    return true;
}

static bool refuses(const proof *work, const clause *one, const node *example)
{
    machine cpu;
    return_pair leaving;
    return counterexample_load(work->cpu.amd->store, example, &cpu, &leaving, NULL) &&
           term_is_false(clause_holds(one, &cpu, &leaving.reference));
}

/* Names one more clause that would be enough for this obligation, if there is one. */
static void advise_test(proof *work, node *example, term broken)
{
    const remedy *each = counterexample_remedies(work->pool, &work->cpu, work->rules->instruction);
    for (; each->name; each++) {
        const clause added = {each->name,
                              expression_parse(work->pool, each->expression, NAMES_OF_FRAME, NULL)};
        const term holds = clause_holds(&added, &work->cpu, &work->leaving.reference);
        if (refuses(work, &added, example) && is_impossible(work, NO_CLAUSE, term_and(broken, holds)) &&
            !is_impossible(work, NO_CLAUSE, term_and(holds, work->ordinary))) {
            node_add_text(example, "advice", "add the clause '%s = %s'", each->name, each->expression);
            return;
        }
    }
}

static void blame_clauses(const proof *work, node *example)
{
    for (unsigned i = 0; i < work->rules->clauses->len; i++) {
        const clause *each = work->rules->clauses->pdata[i];
        if (refuses(work, each, example))
            node_add_text(example, "finding", "refused by %s", each->name);
    }
}

static verdict decide(proof *work, node *exit, obligation which)
{
    const bool is_safety = which != OBLIGATION_FAST_PATH;
    const term broken = is_safety ? term_not(work->keeps[which]) : work->ordinary;
    node *element = node_add(exit, "obligation");
    node_set(element, "id", obligation_id(which));
    const answer result = is_safety ? show(work, element, "counterexample", NO_CLAUSE, broken)
                                    : show_refused(work, element, "counterexample", broken);
    const verdict unrefuted = result == ANSWER_UNKNOWN ? VERDICT_UNKNOWN : VERDICT_PROVED;
    node_worsen(element, result == ANSWER_SATISFIABLE ? VERDICT_REFUTED : unrefuted);
    if (result == ANSWER_SATISFIABLE && which == OBLIGATION_FAST_PATH)
        blame_clauses(work, element->last);
    else if (result == ANSWER_SATISFIABLE)
        advise_test(work, element->last, broken);
    return work->verdicts[which] = node_verdict(element);
}

static node *add_clause(const proof *work, node *parent, unsigned index)
{
    const clause *one = work->rules->clauses->pdata[index];
    node *element = node_add(parent, "clause");
    node_set(element, "name", one->name);
    node_set(element, "expression", expression_print(work->pool, one->condition));
    return element;
}

/* A clause is needed if a safety obligation that is proved with it is refuted without it. */
static void weigh_clause(proof *work, node *element, unsigned index)
{
    static const obligation GRAVEST_FIRST[] = {OBLIGATION_NO_KERNEL_FAULT, OBLIGATION_EQUIVALENCE,
                                               OBLIGATION_SINGLE_STEP};
    for (size_t i = 0; i < G_N_ELEMENTS(GRAVEST_FIRST); i++) {
        if (work->verdicts[GRAVEST_FIRST[i]] == VERDICT_REFUTED)
            continue;
        const term broken = term_and(term_not(work->holds[index]), term_not(work->keeps[GRAVEST_FIRST[i]]));
        if (show(work, element, "witness", (clause_run){index, 1}, broken) == ANSWER_SATISFIABLE) {
            node_set_flag(element, "needed", true);
            node_set(element, "obligation", obligation_id(GRAVEST_FIRST[i]));
            return;
        }
    }
    if (!node_child(element, "reason"))
        node_set_flag(element, "needed", false);
}

static bool is_safe_without(proof *work, unsigned first, unsigned count)
{
    term safe = term_truth(work->cpu.amd->store, true);
    for (obligation each = 0; each < (obligation)SAFETY_COUNT; each++) {
        if (work->verdicts[each] != VERDICT_REFUTED)
            safe = term_and(safe, work->keeps[each]);
    }
    return is_impossible(work, (clause_run){first, count}, term_not(safe));
}

/* If a run of clauses can go all at once, each can go alone. Few are ever needed, so halving takes few
 * queries, where one for each clause would take quadratic time. */
static void weigh_clauses(proof *work, node *parent, unsigned first, unsigned count)
{
    if (count > SHORT_RUN && is_safe_without(work, first, count)) {
        for (unsigned i = first; i < first + count; i++)
            node_set_flag(add_clause(work, parent, i), "needed", false);
    } else if (count > SHORT_RUN) {
        weigh_clauses(work, parent, first, count / 2);
        weigh_clauses(work, parent, first + count / 2, count - count / 2);
    } else {
        for (unsigned i = first; i < first + count; i++)
            weigh_clause(work, add_clause(work, parent, i), i);
    }
}

/* A frame that the policy refuses although the fast exit would serve it on both vendors. */
static void show_needless_refusal(proof *work, node *parent)
{
    term safe = term_truth(work->cpu.amd->store, true);
    for (int amd = 0; amd < 2; amd++) {
        machine vendor = work->cpu;
        vendor.amd = term_truth(vendor.amd->store, amd);
        for (obligation each = 0; each < (obligation)SAFETY_COUNT; each++)
            safe = term_and(safe, return_pair_keeps(&vendor, &work->leaving, each));
    }
    node *element = node_add(parent, "needless-refusal");
    const answer result = show_refused(work, element, "witness", safe);
    if (result != ANSWER_UNKNOWN)
        node_set_flag(element, "exists", result == ANSWER_SATISFIABLE);
    if (result == ANSWER_SATISFIABLE)
        blame_clauses(work, element->last);
}

static void record_premises(const proof *work, node *element)
{
    static const char *const WIDTHS[] = {NULL, "48", "57", "48 57"};
    const policy *rules = work->rules;
    node_set(element, "name", rules->name);
    if (rules->file)
        node_set(element, "file", rules->file);
    node_set_hex(element, "star", rules->facts.star);
    node_set(element, "va-bits", WIDTHS[rules->facts.widths]);
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (rules->clobbers & FIELD_BIT(each))
            node_set(node_add(element, "clobber"), "name", field_name(each));
    }
    standing_record(element, &rules->facts, true, 0);
    for (unsigned i = 0; i < rules->assumptions->len; i++) {
        const clause *each = rules->assumptions->pdata[i];
        node *assumption =
            node_add_text(element, "assumption", "%s", expression_print(work->pool, each->condition));
        node_set(assumption, "id", each->name);
        node_set(assumption, "source", "profile");
        node_set(assumption, "scope", "every obligation of this policy");
    }
}

bool proof_of_policy(solver *prover, const policy *rules, node *report, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(term_store) store = term_store_new();
    const frame saved = frame_variables(store, 0);
    proof work = {.pool = pool,
                  .prover = prover,
                  .rules = rules,
                  .cpu = machine_new(store, &rules->facts, NULL),
                  .leaving = policy_return_pair(rules, &saved)};
    work.holds = ARENA_NEW(pool, term, rules->clauses->len);
    work.in_play = ARENA_NEW(pool, bool, rules->clauses->len);
    for (unsigned i = 0; i < rules->clauses->len; i++) {
        work.holds[i] = clause_holds(rules->clauses->pdata[i], &work.cpu, &saved);
        work.in_play[i] = i < FEW_CLAUSES;
    }
    work.assumed = policy_assumes(rules, &work.cpu, &saved);
    work.ordinary = ordinary_holds(&work.cpu, rules->instruction, rules->clobbers, &saved);
    for (obligation each = 0; each < (obligation)SAFETY_COUNT; each++)
        work.keeps[each] = return_pair_keeps(&work.cpu, &work.leaving, each);
    if (!check_assumptions(&work, error))
        return false;

    node *element = node_add(report, "policy");
    record_premises(&work, element);
    node *exit = node_add(element, "exit");
    node_set(exit, "instruction", exit_name(rules->instruction));
    for (obligation each = 0; each <= OBLIGATION_FAST_PATH; each++)
        node_worsen(exit, decide(&work, exit, each));
    weigh_clauses(&work, element, 0, rules->clauses->len);
    show_needless_refusal(&work, element);
    node_worsen(element, node_verdict(exit));
    node_worsen(report, node_verdict(exit));
    return true;
}
