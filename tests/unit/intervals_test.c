/* Holds the split into intervals against every value of a byte. */
#include "smt/term/intervals.h"
#include "smt/term/model.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The numbers lie close together and about the wrap, so that bounds meet and miss by one. */
static uint64_t near_zero(GRand *dice)
{
    return (uint8_t)g_rand_int_range(dice, -4, 5);
}

static term any_formula(GRand *dice, const term *words, term flag, unsigned depth)
{
    if (depth) {
        term a = any_formula(dice, words, flag, depth - 1), b = any_formula(dice, words, flag, depth - 1);
        return g_rand_int_range(dice, 0, 3) ? term_and(a, b) : term_or(a, b);
    }
    term sum = term_with(OP_ADD, words[g_rand_int_range(dice, 0, 8) == 0], near_zero(dice));
    term limit = term_like(sum, near_zero(dice));
    const term atoms[] = {term_below(sum, limit), term_below(limit, sum), term_equal(sum, limit), flag,
                          term_equal(term_ite(term_below(sum, limit), words[0], words[1]), words[0])};
    term atom = atoms[g_rand_int_range(dice, 0, G_N_ELEMENTS(atoms))];
    return g_rand_boolean(dice) ? atom : term_not(atom);
}

static bool can_hold(term formula, const term *words, term flag)
{
    g_autoptr(model) values = model_new();
    for (unsigned each = 0; each < 2 << 13; each++) {
        model_set(values, words[0], each & 0xff);
        model_set(values, words[1], (uint8_t)((each >> 8 & 31) - 16));
        model_set(values, flag->operand[0], each >> 13);
        if (model_value(values, formula))
            return true;
    }
    return false;
}

static void nothing_that_can_hold_is_ruled_out(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    unsigned ruled_out = 0;
    for (unsigned round = 0; round < 4000; round++) {
        g_autoptr(term_store) store = term_store_new();
        const term words[] = {term_variable(store, 8, "x", 0), term_variable(store, 8, "y", 0)};
        term flag = term_variable(store, 0, "flag", 0),
             formula = any_formula(dice, words, flag, 1 + round % 3);
        const size_t size = term_store_size(store);
        const bool is_ruled_out = !term_is_false(formula) && intervals_rule_out(formula);
        assert_int_equal(term_store_size(store), size);
        assert_false(is_ruled_out && can_hold(formula, words, flag));
        ruled_out += is_ruled_out;
    }
    assert_true(ruled_out > 200);
}

static void one_address_between_two_ranges_is_not_missed(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    term rip = term_variable(store, 64, "rip", 0);
    term inside = term_below(term_with(OP_ADD, rip, 8), term_like(rip, 16));
    term before = term_not(term_below(rip, term_like(rip, UINT64_MAX - 7)));
    for (uint64_t end = 7; end <= 8; end++) {
        term covered = term_or(before, term_below(rip, term_like(rip, end)));
        assert_int_equal(intervals_rule_out(term_and(inside, term_not(covered))), end == 8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_that_can_hold_is_ruled_out),
                                       cmocka_unit_test(one_address_between_two_ranges_is_not_missed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
