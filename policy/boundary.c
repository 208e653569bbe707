#include "policy/boundary.h"

#include "check/explain/counterexample.h"
#include "smt/term/rewrite.h"

typedef struct {
    solver *prover;
    const policy *rules;
    machine cpu;
    frame saved;
    GArray *found;
    GError **error;
} search;

static void keep(search *hunt, const clause *edge, bool admitted, const frame *words, model *example)
{
    boundary_frame found = {edge, admitted, term_is_true(hunt->cpu.la57), {0}};
    for (field each = 0; each < FIELD_COUNT; each++)
        found.word[each] = model_value(example, words->word[each]);
    g_array_append_val(hunt->found, found);
}

static bool keep_nearest(search *hunt, const clause *edge, bool admitted, term formula, const frame *other)
{
    const return_pair leaving = policy_return_pair(hunt->rules, &hunt->saved);
    g_autoptr(model) example = NULL;
    const answer result =
        counterexample_find(hunt->prover, &hunt->cpu, &leaving, formula, (term_list){0}, &example);
    if (result == ANSWER_SATISFIABLE)
        keep(hunt, edge, admitted, &hunt->saved, example);
    if (result == ANSWER_SATISFIABLE && other)
        keep(hunt, edge, !admitted, other, example);
    return result != ANSWER_UNKNOWN ||
           fail(hunt->error, "%s: %s", hunt->rules->name, solver_reason(hunt->prover));
}

static term admitted_but(const search *hunt, const frame *saved, const clause *except)
{
    return term_and(policy_assumes(hunt->rules, &hunt->cpu, saved),
                    policy_admits(hunt->rules, &hunt->cpu, saved, except));
}

static bool search_clause(search *hunt, const clause *edge)
{
    const term holds = clause_holds(edge, &hunt->cpu, &hunt->saved),
               rest = admitted_but(hunt, &hunt->saved, edge);
    const term refused = term_and(rest, term_not(holds));
    bool done = keep_nearest(hunt, edge, true, term_and(rest, holds), NULL);
    const term_list atoms = term_atoms(holds);
    for (unsigned i = 0; done && i < atoms.count; i++) {
        const term decisive = term_not(
            term_equal(term_assuming(holds, atoms.at[i], true), term_assuming(holds, atoms.at[i], false)));
        done = keep_nearest(hunt, edge, false, term_and(refused, decisive), NULL);
    }
    /* A bound on RIP: the first address past it, and the last within. */
    for (int step = -1; done && step <= 1; step += 2) {
        frame next = hunt->saved;
        next.word[FIELD_RIP] = term_with(OP_ADD, next.word[FIELD_RIP], (uint64_t)step);
        next.word[FIELD_RCX] = term_with(OP_ADD, next.word[FIELD_RCX], (uint64_t)step);
        done = keep_nearest(hunt, edge, false, term_and(refused, admitted_but(hunt, &next, NULL)), &next);
    }
    return done;
}

GArray *policy_boundaries(arena *pool, solver *prover, const policy *rules, GError **error)
{
    GArray *found = arena_array(pool, sizeof(boundary_frame));
    for (va_bits width = VA_BITS_48; width <= VA_BITS_57; width++) {
        g_autoptr(term_store) store = term_store_new();
        search hunt = {prover,
                       rules,
                       machine_new(store, &rules->facts, term_truth(store, width == VA_BITS_57)),
                       frame_variables(store, 0),
                       found,
                       error};
        for (unsigned i = 0; (rules->facts.widths & width) && i < rules->clauses->len; i++) {
            if (!search_clause(&hunt, rules->clauses->pdata[i]))
                return NULL;
        }
    }
    return found;
}
