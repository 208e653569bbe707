/* A goal begins unknown, and only an unsatisfiable answer to every violation proves it. */
#include "check/proof/goal.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

typedef enum { IMPOSSIBLE, POSSIBLE, DOUBTFUL } violation_kind;

static verdict discharged(const solver_options *options, violation_kind first, violation_kind second,
                          const goal *rests_on)
{
    g_autoptr(arena) pool = arena_new();
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(solver) prover = solver_new(options);
    segment seg = {.space = &(address_space){0},
                   .worker = &(check_worker){.prover = prover},
                   .facts = term_truth(store, true),
                   .certain = term_truth(store, true)};
    term x = term_variable(store, 64, "x", 0), y = term_variable(store, 64, "y", 0);
    term possible = term_below(x, y), impossible = term_and(possible, term_below(y, x));
    violation_list found = {0};
    const violation_kind kinds[] = {first, second};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        list_add(pool, &found,
                 {kinds[i] == IMPOSSIBLE ? impossible : possible, "finding", .seg = &seg,
                  .inconclusive = kinds[i] == DOUBTFUL});
    goal claim = {.rests_on = rests_on};
    goal_discharge(&claim, found, pool);
    return goal_verdict(&claim);
}

static void the_worst_violation_decides(void **unused G_GNUC_UNUSED)
{
    assert_int_equal(goal_verdict(&(goal){0}), VERDICT_UNKNOWN);
    assert_int_equal(discharged(NULL, IMPOSSIBLE, IMPOSSIBLE, NULL), VERDICT_PROVED);
    assert_int_equal(discharged(NULL, IMPOSSIBLE, DOUBTFUL, NULL), VERDICT_UNKNOWN);
    assert_int_equal(discharged(NULL, DOUBTFUL, IMPOSSIBLE, NULL), VERDICT_UNKNOWN);
    assert_int_equal(discharged(NULL, DOUBTFUL, POSSIBLE, NULL), VERDICT_REFUTED);
    assert_int_equal(discharged(NULL, POSSIBLE, IMPOSSIBLE, NULL), VERDICT_REFUTED);
}

static void no_answer_is_no_proof(void **unused G_GNUC_UNUSED)
{
    assert_int_equal(discharged(&(solver_options){.deadline = 1}, IMPOSSIBLE, IMPOSSIBLE, NULL),
                     VERDICT_UNKNOWN);
}

static void a_goal_is_no_better_than_what_it_rests_on(void **unused G_GNUC_UNUSED)
{
    assert_int_equal(discharged(NULL, IMPOSSIBLE, IMPOSSIBLE, &(goal){0}), VERDICT_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_worst_violation_decides),
                                       cmocka_unit_test(no_answer_is_no_proof),
                                       cmocka_unit_test(a_goal_is_no_better_than_what_it_rests_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
