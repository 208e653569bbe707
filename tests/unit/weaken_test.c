/* A weaker formula may spare a question, and never changes an answer. */
#include "smt/search/weaken.h"
#include "smt/solver/solver.h"
#include "smt/term/rewrite.h"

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

static unsigned keep_nothing(term formula G_GNUC_UNUSED, term facts G_GNUC_UNUSED, GHashTable **kept,
                             unsigned room G_GNUC_UNUSED)
{
    kept[0] = g_hash_table_new(NULL, NULL);
    return 1;
}

static term weakest(term formula)
{
    GHashTable *kept;
    assert_int_equal(weaken(formula, term_truth(formula->store, true), &kept, 1), 1);
    g_autoptr(GHashTable) owned = kept;
    return term_project(formula, owned);
}

static answer decided(term formula, typeof(weaken) *hook)
{
    g_autoptr(query_cache) answers = query_cache_new();
    g_autoptr(solver) prover = solver_new(&(solver_options){.answers = answers, .weaken = hook});
    return solver_decide(prover, formula, NULL);
}

static void only_idle_tests_go(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    const term x = term_variable(store, 64, "x", 0), y = term_variable(store, 64, "y", 0);
    const term row = none_of_many(term_variable(store, 64, "z", 0)), idle = term_and(row, term_below(x, y));
    assert_ptr_equal(weakest(idle), term_below(x, y));
    const term bearing = term_and(none_of_many(x), term_below(x, y));
    assert_ptr_equal(weakest(bearing), none_of_many(x));
    GHashTable *kept[3];
    assert_int_equal(weaken(bearing, term_truth(store, true), kept, G_N_ELEMENTS(kept)), 2);
    assert_ptr_equal(term_project(bearing, kept[1]), bearing);
    g_hash_table_unref(kept[0]);
    g_hash_table_unref(kept[1]);
}

static void the_answer_is_the_whole_formulas(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    const term x = term_variable(store, 64, "x", 0);
    const term impossible = term_and(none_of_many(x), term_below(x, term_like(x, 20)));
    const term newer = term_is(term_variable(store, 64, "y", 0), 7);
    assert_ptr_equal(weakest(term_and(impossible, newer)), newer);
    assert_int_equal(decided(term_and(impossible, newer), weaken), ANSWER_UNSATISFIABLE);
    assert_int_equal(decided(none_of_many(x), keep_nothing), ANSWER_SATISFIABLE);
}

enum { PAIRS = 9 };

/* The pairs lie so far apart that two of these are too large to combine, and are sealed. */
static term tangle(const term *bits)
{
    term any = term_truth(bits[0]->store, false);
    for (unsigned i = 0; i < PAIRS; i++)
        any = term_or(any, term_and(bits[i], bits[i + 2 * PAIRS]));
    return any;
}

static void a_formula_implies_its_projections(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    term_list bits = {0};
    for (unsigned i = 0; i < 4 * PAIRS; i++)
        term_list_add(&bits, term_is(term_variable(store, 1, "bit", 0), 1));
    const term one = tangle(bits.at), other = tangle(bits.at + PAIRS);
    const term formulas[] = {term_and(one, other), term_and(one, term_not(other)), term_or(one, other)};
    unsigned held = 0, sealed = 0;
    for (unsigned round = 0; round < 12; round++) {
        g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
        for (unsigned i = 0; i < 8; i++)
            g_hash_table_add(kept, (void *)bits.at[g_rand_int_range(dice, 0, (int)bits.count)]->operand[0]);
        const term formula = formulas[round % G_N_ELEMENTS(formulas)], weaker = term_project(formula, kept);
        for (term each = formula; !term_is_constant(each);
             each = each->operand[term_is_false(each->operand[1]) ? 2 : 1])
            sealed += term_unsealed(each) != NULL;
        for (unsigned i = 0; i < 200; i++) {
            g_autoptr(model) values = model_new();
            EACH(bit, bits)
                model_set(values, term_only_variable(*bit), g_rand_int_range(dice, 0, 4) == 0);
            held += (unsigned)model_value(values, formula);
            assert_true(model_value(values, formula) <= model_value(values, weaker));
        }
    }
    assert_true(held > 100);
    assert_true(sealed > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_idle_tests_go),
        cmocka_unit_test(the_answer_is_the_whole_formulas),
        cmocka_unit_test(a_formula_implies_its_projections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
