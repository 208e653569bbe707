/* A remembered answer must never be given to another question. */
#include "smt/solver/solver.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { QUESTIONS = 6 };

/* Each is like an earlier one in all but an operator, a constant, or which variables are the same. */
static term question(term_store *store, unsigned number, bool *satisfiable)
{
    term x = term_variable(store, 64, "x", 0), y = term_variable(store, 64, "y", 0),
         z = term_variable(store, 64, "z", 0);
    term cube = term_binary(OP_MUL, x, term_binary(OP_MUL, x, x));
    const term all[QUESTIONS] = {
        term_and(term_below(x, y), term_below(y, x)),
        term_and(term_below(x, y), term_below(y, z)),
        term_and(term_below(x, y), term_less(y, x)),
        term_and(term_is(term_extract(cube, 0, 2), 2), term_below(x, y)),
        term_and(term_is(term_extract(cube, 0, 2), 3), term_below(x, y)),
        term_and(term_is(term_extract(cube, 1, 2), 2), term_below(x, y)),
    };
    *satisfiable = number != 0 && number != 3;
    return all[number];
}

static void answers_follow_the_question(void **unused G_GNUC_UNUSED)
{
    g_autoptr(query_cache) answers = query_cache_new();
    g_autoptr(solver) prover = solver_new(&(solver_options){.answers = answers});
    for (unsigned i = 0; i < 2 * QUESTIONS; i++) {
        g_autoptr(term_store) store = term_store_new();
        bool satisfiable, remembered;
        term formula = question(store, i % QUESTIONS, &satisfiable);
        g_autofree char *key = query_cache_key(formula);
        assert_int_equal(query_cache_find(answers, key, &remembered), i >= QUESTIONS);
        assert_int_equal(solver_decide(prover, formula, NULL),
                         satisfiable ? ANSWER_SATISFIABLE : ANSWER_UNSATISFIABLE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(answers_follow_the_question)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
