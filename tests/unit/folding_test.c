/* Holds the folding, the known bits, term_given, rewrite and model_value against Z3 on random expressions.
 * FOLDING_ROUNDS and SEED override the defaults. */
#include "smt/term/rewrite.h"
#include "tests/support/test_case.h"
#include "tests/support/twins.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ROUNDS_A_CONTEXT = 100, ASSIGNMENTS = 6, ROUNDS_A_PROOF = 4 };

static unsigned setting(const char *name, unsigned otherwise)
{
    return g_getenv(name) ? (unsigned)strtoul(g_getenv(name), NULL, 0) : otherwise;
}

static void show(const twin *wrong, Z3_context z3, const char *what)
{
    g_autoptr(translation) known = translation_new(z3, true);
    print_error("as written: %s\n", Z3_ast_to_string(z3, wrong->theirs));
    print_error("as folded: %s\n", Z3_ast_to_string(z3, translate(known, wrong->ours)));
    fail_msg("Z3 disagrees with %s", what);
}

static uint64_t value_by_z3(Z3_context z3, Z3_model values, Z3_ast expression)
{
    Z3_ast result = NULL;
    uint64_t value = 0;
    assert_true(Z3_model_eval(z3, values, expression, true, &result));
    if (Z3_get_bool_value(z3, result) != Z3_L_UNDEF)
        return Z3_get_bool_value(z3, result) == Z3_L_TRUE;
    assert_true(Z3_get_numeral_uint64(z3, result, &value));
    return value;
}

/* Values for the variables, three times over. */
typedef struct {
    const twins *family;
    Z3_model theirs;
    model *ours;
    /* In another store: some variables become their values, and the others variables with those values. */
    term_store *target;
    model *in_target;
    GHashTable *replacements;
} assignment;

static void assign(const assignment *given, twin variable, uint64_t value)
{
    Z3_context z3 = given->family->z3;
    const unsigned width = variable.ours->width;
    value &= term_mask(MAX(width, 1));
    Z3_ast theirs = width   ? Z3_mk_unsigned_int64(z3, value, Z3_mk_bv_sort(z3, width))
                    : value ? Z3_mk_true(z3)
                            : Z3_mk_false(z3);
    Z3_add_const_interp(z3, given->theirs, Z3_get_app_decl(z3, Z3_to_app(z3, variable.theirs)), theirs);
    model_set(given->ours, variable.ours, value);

    term replacement = term_variable(given->target, width, "copy", 0);
    model_set(given->in_target, replacement, value);
    if (g_rand_boolean(given->family->random))
        replacement = width ? term_like(replacement, value) : term_truth(given->target, value);
    g_hash_table_insert(given->replacements, (void *)(width ? variable.ours : variable.ours->operand[0]),
                        (void *)replacement);
}

static term replacement_for(term original, void *replacements)
{
    return g_hash_table_lookup(replacements, original);
}

static void compare_values(const assignment *given)
{
    const twins *family = given->family;
    g_autoptr(rewriter) pass = rewriter_new(given->target, replacement_for, given->replacements);
    term care = term_truth(family->store, true);
    for (const twin *each = family->all; each < family->all + family->count; each++) {
        term ours = each->ours;
        const uint64_t value = value_by_z3(family->z3, given->theirs, each->theirs);
        if (model_value(given->ours, ours) != value)
            show(each, family->z3, "the value");
        if (ours->width && ((value & ours->zeros) || (~value & ours->ones)))
            show(each, family->z3, "the known bits");
        if (model_value(given->in_target, rewrite(pass, ours)) != value)
            show(each, family->z3, "the rewritten term");
        if (ours->width)
            continue;
        if (model_value(given->ours, term_given(ours, care)) != value)
            show(each, family->z3, "term_given");
        if (!term_may_meet(care, value ? ours : term_not(ours)) || term_may_meet(ours, term_not(ours)))
            show(each, family->z3, "term_may_meet");
        /* Either way it still holds under this assignment. */
        care = (g_rand_boolean(family->random) ? term_and : term_or)(care, value ? ours : term_not(ours));
    }
}

static void compare_on_values(const twins *family)
{
    for (unsigned round = 0; round < ASSIGNMENTS; round++) {
        g_autoptr(model) ours = model_new();
        g_autoptr(model) in_target = model_new();
        g_autoptr(term_store) target = term_store_new();
        g_autoptr(GHashTable) replacements = g_hash_table_new(NULL, NULL);
        const assignment given = {family, Z3_mk_model(family->z3), ours, target, in_target, replacements};
        Z3_model_inc_ref(family->z3, given.theirs);
        const uint64_t repeated = test_case_value(family->random);
        for (unsigned i = 0; i < TWIN_VARIABLES; i++)
            assign(&given, family->all[i],
                   g_rand_int(family->random) % 3 ? test_case_value(family->random) : repeated);
        compare_values(&given);
        Z3_model_dec_ref(family->z3, given.theirs);
    }
}

/* Holds if the folded term differs from the expression, or a bit that it calls known does. */
static Z3_ast is_wrong(Z3_context z3, translation *known, const twin *each)
{
    term ours = each->ours;
    Z3_ast folded = translate(known, ours);
    if (ours->width) {
        Z3_ast cleared = Z3_mk_bvand(z3, each->theirs, translate(known, term_like(ours, ~ours->zeros)));
        Z3_ast forced = Z3_mk_bvor(z3, cleared, translate(known, term_like(ours, ours->ones)));
        return Z3_mk_not(z3, Z3_mk_and(z3, 2,
                                       (Z3_ast[]){Z3_mk_eq(z3, folded, each->theirs),
                                                  Z3_mk_eq(z3, forced, each->theirs)}));
    }
    return Z3_mk_not(z3, Z3_mk_eq(z3, folded, each->theirs));
}

static void compare_by_proof(const twins *family)
{
    Z3_context z3 = family->z3;
    g_autoptr(translation) known = translation_new(z3, true);
    Z3_solver engine = Z3_mk_simple_solver(z3);
    Z3_solver_inc_ref(z3, engine);
    for (size_t i = 0; i < family->count; i++) {
        Z3_ast wrong = is_wrong(z3, known, &family->all[i]);
        if (i >= TWIN_VARIABLES && Z3_solver_check_assumptions(z3, engine, 1, &wrong) != Z3_L_FALSE)
            show(&family->all[i], z3, "the folding, for some values");
        /* This ties the variables together, and makes each proof a lemma for the next. */
        Z3_solver_assert(z3, engine, Z3_mk_not(z3, wrong));
    }
    Z3_solver_dec_ref(z3, engine);
}

static void run_rounds(unsigned rounds, const unsigned widths[4], void (*compare)(const twins *))
{
    g_autoptr(GRand) random = g_rand_new_with_seed(setting("SEED", 1));
    size_t compared = 0;
    for (unsigned done = 0; done < rounds;) {
        Z3_context z3 = Z3_mk_context(NULL);
        for (unsigned i = 0; i < ROUNDS_A_CONTEXT && done < rounds; i++, done++) {
            g_autoptr(term_store) store = term_store_new();
            const unsigned width = widths[done % 4];
            twins family = {random, store, z3, width,
                            .with_products = compare == compare_on_values || width < 5};
            twins_grow(&family);
            compare(&family);
            compared += family.count - TWIN_VARIABLES;
        }
        Z3_del_context(z3);
    }
    assert_true(compared > 0);
    print_message("%zu expressions agreed\n", compared);
}

static void terms_have_the_values_that_z3_gives(void **state G_GNUC_UNUSED)
{
    run_rounds(setting("FOLDING_ROUNDS", 800), (const unsigned[]){64, 64, 32, 8}, compare_on_values);
}

static void z3_proves_narrow_terms_equal(void **state G_GNUC_UNUSED)
{
    run_rounds(setting("FOLDING_ROUNDS", 800) / ROUNDS_A_PROOF, (const unsigned[]){3, 4, 8, 14},
               compare_by_proof);
}

/* Random expressions seldom have these shapes. Each is tried with every near miss, on every byte. */
static void halves_rejoin_only_if_they_fit(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(model) values = model_new();
    term x = term_variable(store, 8, "x", 0);
    for (unsigned shape = 0; shape < 4 * 4 * 4 * 2; shape++) {
        const unsigned width = 1 + shape % 4, down = 1 + shape / 4 % 4, up = 1 + shape / 16 % 4,
                       low = shape / 64;
        term joined = term_binary(OP_OR, term_resize(term_extract(x, low, width), 8),
                                  term_with(OP_SHL, term_with(OP_SHR, x, down), up));
        assert_int_equal(joined == x, width == down && down == up && !low);
        for (uint64_t value = 0; value <= UINT8_MAX; value++) {
            model_set(values, x, value);
            assert_int_equal(model_value(values, joined),
                             (uint8_t)((value >> low & term_mask(width)) | value >> down << up));
        }
    }
}

static void a_cleared_flag_meets_its_test(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    term flags = term_variable(store, 64, "flags", 0);
    term mended =
        term_ite(term_is(term_with(OP_AND, flags, 6), 0), flags, term_with(OP_AND, flags, ~UINT64_C(14)));
    assert_true(term_is_false(term_bit(mended, 1)) && term_is_false(term_bit(mended, 2)));
    assert_true(term_bit(mended, 3) == term_is(term_with(OP_AND, flags, 14), 8));
    assert_true(term_binary(OP_AND, flags, term_complement(flags)) == term_like(flags, 0));
    assert_false(term_is_constant(term_binary(OP_AND, flags, term_with(OP_XOR, flags, INT64_MAX))));
}

static void a_difference_from_a_constant_is_solved(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    term x = term_variable(store, 8, "x", 0);
    assert_true(term_is(term_binary(OP_SUB, term_like(x, 2), x), 5) == term_is(x, 0xfd));
}

static void choices_between_the_same_values_join(void **state G_GNUC_UNUSED)
{
    g_autoptr(term_store) store = term_store_new();
    term a = term_variable(store, 8, "a", 0), b = term_variable(store, 8, "b", 0);
    term outer = term_variable(store, 0, "", 0), left = term_variable(store, 0, "", 0),
         right = term_variable(store, 0, "", 0);
    term joined = term_ite(term_ite(outer, left, right), a, b);
    assert_true(term_ite(outer, term_ite(left, a, b), term_ite(right, a, b)) == joined);
    assert_true(term_ite(outer, term_ite(left, a, b), term_ite(right, b, a)) != joined);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_have_the_values_that_z3_gives),
        cmocka_unit_test(z3_proves_narrow_terms_equal),
        cmocka_unit_test(a_difference_from_a_constant_is_solved),
        cmocka_unit_test(choices_between_the_same_values_join),
        cmocka_unit_test(halves_rejoin_only_if_they_fit),
        cmocka_unit_test(a_cleared_flag_meets_its_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
