/* The obligations on departures that no policy can describe, and conditions printed back as C. */
#include "check/explain/counterexample.h"
#include "check/explain/expression_of_term.h"
#include "check/explain/expression_print.h"
#include "spec/language/expression.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    arena *pool;
    term_store *store;
    solver *prover;
    machine cpu;
    return_pair leaving;
} bench;

static int set_up(void **state)
{
    bench *test = *state = g_new0(bench, 1);
    machine_facts facts = machine_defaults();
    facts.widths |= VA_BITS_57;
    *test = (bench){.pool = arena_new(), .store = term_store_new(), .prover = solver_new(NULL)};
    test->cpu = machine_new(test->store, &facts, NULL);
    const frame saved = frame_variables(test->store, 0);
    test->leaving =
        (return_pair){.instruction = EXIT_IRETQ, .live = saved, .popped = saved, .reference = saved};
    test->leaving.live.word[FIELD_RFLAGS] = term_constant(test->store, 64, FLAGS_FIXED);
    return 0;
}

static int tear_down(void **state)
{
    bench *test = *state;
    solver_free(test->prover);
    term_store_free(test->store);
    arena_free(test->pool);
    g_free(test);
    return 0;
}

static term condition(bench *test, const char *text)
{
    const expression_scope scope = {.cpu = &test->cpu, .fields = &test->leaving.reference};
    return expression_holds(expression_parse(test->pool, text, NAMES_OF_FRAME, NULL), &scope, NULL);
}

static term broken(bench *test, const char *guard, obligation which)
{
    return term_and(condition(test, guard), term_not(return_pair_keeps(&test->cpu, &test->leaving, which)));
}

static void expect_kept(bench *test, const char *guard, obligation which)
{
    assert_int_equal(solver_decide(test->prover, broken(test, guard, which), NULL), ANSWER_UNSATISFIABLE);
}

/* The recorded state must still break the obligation when it is loaded again. */
static void expect_refuted(bench *test, const char *guard, obligation which, const char *row)
{
    const term formula = broken(test, guard, which);
    g_autoptr(model) example = NULL;
    assert_int_equal(
        counterexample_find(test->prover, &test->cpu, &test->leaving, formula, (term_list){0}, &example),
        ANSWER_SATISFIABLE);
    g_autoptr(node) root = node_new("obligation");
    node *state = counterexample_record(root, "counterexample", &test->cpu, &test->leaving, formula, example);
    assert_non_null(node_find(state, "difference", "what", row));
    machine cpu;
    return_pair leaving;
    assert_true(counterexample_load(test->store, state, &cpu, &leaving, NULL));
    assert_true(term_is_false(return_pair_keeps(&cpu, &leaving, which)));
    node_set_text(node_child(state, "value"), "zero");
    assert_false(counterexample_load(test->store, state, &cpu, &leaving, NULL));
}

static void the_reference_itself_needs_no_solver(void **state)
{
    const bench *test = *state;
    for (obligation each = 0; each < OBLIGATION_FAST_PATH; each++)
        assert_true(term_is_true(return_pair_keeps(&test->cpu, &test->leaving, each)));
}

static void live_flags_disturb_iretq(void **state)
{
    bench *test = *state;
    term *flags = &test->leaving.live.word[FIELD_RFLAGS];
    *flags = term_like(*flags, FLAGS_FIXED | FLAG_MASK(FLAG_NT));
    expect_refuted(test, "1", OBLIGATION_NO_KERNEL_FAULT, "fault");
    expect_refuted(test, "1", OBLIGATION_EQUIVALENCE, "fault");
    expect_kept(test, "cs == 3", OBLIGATION_NO_KERNEL_FAULT);
    *flags = term_like(*flags, FLAGS_FIXED | FLAG_MASK(FLAG_TF));
    expect_refuted(test, "1", OBLIGATION_SINGLE_STEP, "debug trap");
    expect_kept(test, "1", OBLIGATION_EQUIVALENCE);
}

static void iretq_is_excused_no_clobber(void **state)
{
    bench *test = *state;
    test->leaving.clobbers = FIELD_BIT(FIELD_R10);
    test->leaving.live.word[FIELD_R10] = term_constant(test->store, 64, 0);
    expect_refuted(test, "1", OBLIGATION_EQUIVALENCE, "r10");
    expect_kept(test, "1", OBLIGATION_SINGLE_STEP);
}

static void a_stray_selector_has_its_own_descriptor(void **state)
{
    bench *test = *state;
    test->leaving.popped.word[FIELD_CS] = term_constant(test->store, 64, 0x73);
    expect_refuted(test, "cs == 0x63", OBLIGATION_NO_KERNEL_FAULT, "fault");
    expect_kept(test, "cs == 0x73", OBLIGATION_NO_KERNEL_FAULT);
}

static void lifted_assumptions_refute_sysret(void **state)
{
    static const char GUARD[] =
        "rcx == rip && r11 == rflags && rip < 0x500000 && !RF && cs == 0x33 && ss == 0x2b";
    bench *test = *state;
    test->leaving.instruction = EXIT_SYSRETQ;
    expect_kept(test, GUARD, OBLIGATION_EQUIVALENCE);
    machine_facts facts = machine_defaults();
    facts.any_cached_ss = true;
    test->cpu = machine_new(test->store, &facts, NULL);
    expect_refuted(test, GUARD, OBLIGATION_EQUIVALENCE, "cached ss");
    facts = machine_defaults();
    facts.gdt[facts.gdt_count++].selector = 0x30;
    test->cpu = machine_new(test->store, &facts, NULL);
    expect_refuted(test, GUARD, OBLIGATION_EQUIVALENCE, "fault");
}

static void guards_print_as_they_are_written(void **state)
{
    static const char *const GUARDS[] = {
        "rcx == rip && cs == 0x33",
        "canonical(rip)",
        "canonical(rsp, 48)",
        "(rflags & (X86_EFLAGS_RF | X86_EFLAGS_TF)) == 0",
        "rip < (LA57 ? 0xfffffffffff000 : 0x7ffffffff000)",
        "rax != 5 || rbx >= 0x10",
    };
    bench *test = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(GUARDS); i++) {
        const char *text = strstr(GUARDS[i], "LA57")
                               ? "VA_BITS == 57 ? rip < 0xfffffffffff000 : rip < 0x7ffffffff000"
                               : GUARDS[i];
        assert_string_equal(
            expression_print(test->pool, expression_of_term(test->pool, condition(test, text))), GUARDS[i]);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_reference_itself_needs_no_solver), TEST(live_flags_disturb_iretq),
        TEST(iretq_is_excused_no_clobber),          TEST(a_stray_selector_has_its_own_descriptor),
        TEST(lifted_assumptions_refute_sysret),     TEST(guards_print_as_they_are_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
