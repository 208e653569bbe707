/* Queries are saved as SMT-LIB that means what the term means, and only cvc5's agreement lets an answer
 * stand. */
#include "host/scratch.h"
#include "smt/search/cross_check.h"
#include "smt/search/hooks.h"
#include "smt/search/prefer.h"
#include "tests/support/twins.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const solver_options CHECKING = {.timeout_seconds = 60, .doubt = cross_check, .cross_check = true};

/* Unsatisfiable, but not by folding. */
static term impossible(term_store *store)
{
    term x = term_variable(store, 8, "x", 0);
    return term_is(term_binary(OP_MUL, x, x), 2);
}

static void every_operator_means_the_same_to_cvc5(void **state G_GNUC_UNUSED)
{
    static const uint64_t cases[][2] = {{0x1b5, 3}, {0x65, 0x1fd}, {0x100, 0x1ff}, {0x123, 0}};
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(solver) prover = solver_new(&CHECKING);
    term a = term_variable(store, 9, "same", 0), b = term_variable(store, 9, "same", 0);
    term shapes[32] = {term_concat(a, b), term_extract(a, 2, 5), term_sign_extend(a, 64),
                       term_ite(term_less(a, b), a, b), term_ite(term_below(a, b), a, b)};
    size_t count = 5;
    for (term_op op = OP_ADD; op <= OP_SMULH; op++)
        shapes[count++] = term_binary(op, a, b);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(model) values = model_new();
        model_set(values, a, cases[i][0]);
        model_set(values, b, cases[i][1]);
        term given = term_and(term_is(a, cases[i][0]), term_is(b, cases[i][1]));
        term right = term_truth(store, true);
        for (size_t k = 0; k < count; k++)
            right = term_and(right, term_is(shapes[k], model_value(values, shapes[k])));
        assert_int_equal(solver_decide(prover, term_and(given, right), NULL), ANSWER_SATISFIABLE);
        assert_int_equal(solver_decide(prover, term_and(given, term_not(right)), NULL), ANSWER_UNSATISFIABLE);
    }
}

/* Z3 keeps what it has learnt between queries, and cvc5 starts afresh. */
static void one_solver_serves_many_random_queries(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(solver) prover = solver_new(&CHECKING);
    Z3_context z3 = Z3_mk_context(NULL);
    unsigned answers[ANSWER_UNKNOWN + 1] = {0};
    for (unsigned round = 0; round < 60; round++) {
        g_autoptr(term_store) store = term_store_new();
        twins family = {random, store, z3, round % 2 ? 64 : 8, .with_products = round % 2 == 0};
        twins_grow(&family);
        term path = term_truth(store, true);
        for (size_t i = TWIN_VARIABLES; i < family.count; i++) {
            term test = family.all[i].ours;
            if (test->width || term_is_constant(test) || i % 2)
                continue;
            const answer given = solver_prefer(prover, term_and(path, test),
                                               (term_list){(term[]){term_not(test)}, 1, 1}, NULL);
            answers[given]++;
            path = given == ANSWER_SATISFIABLE ? term_and(path, test) : path;
        }
    }
    Z3_del_context(z3);
    assert_int_equal(answers[ANSWER_UNKNOWN], 0);
    assert_true(answers[ANSWER_SATISFIABLE] > 0 && answers[ANSWER_UNSATISFIABLE] > 0);
}

static void names_stay_names(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    term formula = term_variable(store, 0, "x| Bool) (assert false) ;\n\"\xff", 0);
    formula = term_and(formula, term_not(term_variable(store, 0, "", 0)));
    assert_true(cross_check(&CHECKING, formula, ANSWER_SATISFIABLE, NULL));
}

static void a_wrong_answer_is_contradicted(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(GError) error = NULL;
    assert_true(cross_check(&CHECKING, impossible(store), ANSWER_UNSATISFIABLE, NULL));
    assert_false(cross_check(&CHECKING, term_not(impossible(store)), ANSWER_UNSATISFIABLE, &error));
    assert_string_equal(error->message, "the solvers disagree: Z3 says unsat, and cvc5 says sat");
}

static void *save_one_query(void *options)
{
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(solver) prover = solver_new(options);
    return GINT_TO_POINTER(solver_decide(prover, impossible(store), NULL) == ANSWER_UNSATISFIABLE);
}

static void two_threads_save_one_file_for_one_query(void **state G_GNUC_UNUSED)
{
    g_autoptr(scratch) folder = scratch_new(NULL);
    solver_options options = {.smt2_folder = scratch_path(folder, "new/queries")};
    assert_true(solver_options_prepare(&options, NULL));
    GThread *other = g_thread_new("other", save_one_query, &options);
    assert_non_null(save_one_query(&options));
    assert_non_null(g_thread_join(other));

    g_autoptr(GDir) listing = g_dir_open(options.smt2_folder, 0, NULL);
    g_autofree char *path = g_build_filename(options.smt2_folder, g_dir_read_name(listing), NULL);
    assert_null(g_dir_read_name(listing));
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_true(g_str_has_prefix(text, "(set-info :status unsat)\n(set-logic QF_BV)\n(declare-const v1_x "));
}

static void a_query_that_cannot_be_saved_is_unknown(void **state G_GNUC_UNUSED)
{
    g_autoptr(scratch) folder = scratch_new(NULL);
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(solver) prover =
        solver_new(&(solver_options){.doubt = cross_check, .smt2_folder = scratch_path(folder, "gone")});
    assert_int_equal(solver_decide(prover, impossible(store), NULL), ANSWER_UNKNOWN);
    assert_non_null(strstr(solver_reason(prover), "gone"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operator_means_the_same_to_cvc5),
        cmocka_unit_test(one_solver_serves_many_random_queries),
        cmocka_unit_test(names_stay_names),
        cmocka_unit_test(a_wrong_answer_is_contradicted),
        cmocka_unit_test(two_threads_save_one_file_for_one_query),
        cmocka_unit_test(a_query_that_cannot_be_saved_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
