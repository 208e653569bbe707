/* A weaker formula may spare a question, and never changes an answer. */
#include "smt/search/weaken.h"
#include "smt/solver/solver.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static term none_of_many(term word)
{
    term all = term_truth(word->store, true);
    for (unsigned i = 0; i < 20; i++)
        all = term_and(all, term_not(term_is(word, i)));
    return all;
}

static term to_false(term formula)
{
    return term_truth(formula->store, false);
}

static answer decided(term formula, term (*hook)(term formula))
{
    g_autoptr(query_cache) answers = query_cache_new();
    g_autoptr(solver) prover = solver_new(&(solver_options){.answers = answers, .weaken = hook});
    return solver_decide(prover, formula, NULL);
}

static void only_idle_tests_go(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    const term x = term_variable(store, 64, "x", 0), y = term_variable(store, 64, "y", 0);
    const term z = term_variable(store, 64, "z", 0), idle = term_and(none_of_many(z), term_below(x, y));
    assert_ptr_equal(weaken(idle), term_below(x, y));
    const term bearing = term_and(none_of_many(x), term_below(x, y));
    assert_ptr_equal(weaken(bearing), bearing);
}

static void the_answer_is_the_whole_formulas(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    const term x = term_variable(store, 64, "x", 0);
    const term impossible = term_and(none_of_many(x), term_below(x, term_like(x, 20)));
    assert_true(term_is_true(weaken(impossible)));
    assert_int_equal(decided(impossible, weaken), ANSWER_UNSATISFIABLE);
    assert_int_equal(decided(none_of_many(x), to_false), ANSWER_SATISFIABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_idle_tests_go),
        cmocka_unit_test(the_answer_is_the_whole_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
