/* The ways into ring 0 on states worked out from the manuals, and on variables, as the proof uses them. */
#include "smt/term/model.h"
#include "spec/x86/deliver.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define HANDLER UINT64_C(0xffffffff81e00a40)
#define RSP0 UINT64_C(0xfffffe0000003000)
#define IST3 UINT64_C(0xfffffe000001100c)
#define USER_RIP UINT64_C(0x401002)
#define OLD_RSP UINT64_C(0x7ffc12345678)
#define ALL_FLAGS UINT64_C(0x257fd7) /* that long mode can have, but VIF and VIP */

typedef struct {
    term_store *store;
    machine cpu;
    frame state;
    entry_event event;
} bench;

static term word(const bench *test, uint64_t value)
{
    return term_constant(test->store, 64, value);
}

static int set_up(void **state)
{
    bench *test = *state = g_new0(bench, 1);
    const machine_facts facts = machine_defaults();
    test->store = term_store_new();
    test->cpu = machine_new(test->store, &facts, NULL);
    test->state = frame_variables(test->store, 0);
    test->state.word[FIELD_RIP] = word(test, USER_RIP);
    test->state.word[FIELD_CS] = word(test, 0x33);
    test->state.word[FIELD_RFLAGS] = word(test, ALL_FLAGS);
    test->state.word[FIELD_RSP] = word(test, OLD_RSP);
    test->state.word[FIELD_SS] = word(test, 0x2b);
    test->event = (entry_event){.source = BY_HARDWARE,
                                .vector = 32,
                                .through = {true, GATE_INTERRUPT, .selector = 0x10, .address = HANDLER},
                                .from_user = true,
                                .fmask = word(test, 0x47700),
                                .target = word(test, HANDLER),
                                .stacks = {[0] = word(test, RSP0), [3] = word(test, IST3)}};
    return 0;
}

static int tear_down(void **state)
{
    bench *test = *state;
    term_store_free(test->store);
    g_free(test);
    return 0;
}

static delivery delivered(bench *test, event_source source)
{
    test->event.source = source;
    return deliver(&test->cpu, &test->state, &test->event);
}

static void expect_word(term found, uint64_t wanted)
{
    assert_true(term_is_constant(found));
    assert_int_equal(found->value, wanted);
}

static void expect_start(const delivery *result, uint64_t rflags, uint64_t rsp, uint64_t ss)
{
    expect_word(result->state.word[FIELD_RIP], HANDLER);
    expect_word(result->state.word[FIELD_CS], 0x10);
    expect_word(result->state.word[FIELD_RFLAGS], rflags);
    expect_word(result->state.word[FIELD_RSP], rsp);
    expect_word(result->state.word[FIELD_SS], ss);
}

static void expect_fault(delivery result, unsigned vector, uint64_t code)
{
    assert_true(term_is_true(result.faults));
    assert_int_equal(result.fault_vector, vector);
    assert_int_equal(result.fault_code, code);
}

static void a_gate_is_decoded(void **state G_GNUC_UNUSED)
{
    const gate nmi = gate_decode(0x81e08e0200100a40, 0xffffffff);
    assert_true(nmi.present && nmi.type == GATE_INTERRUPT && nmi.dpl == 0 && nmi.ist == 2);
    assert_int_equal(nmi.selector, 0x10);
    assert_int_equal(nmi.address, HANDLER);

    /* Reserved bits belong to no field. */
    const gate trap = gate_decode(0x12346fffe00b5678, 0xaaaaaaaa00007fff);
    assert_true(!trap.present && trap.type == GATE_TRAP && trap.dpl == 3 && trap.ist == 7);
    assert_int_equal(trap.selector, 0xe00b);
    assert_int_equal(trap.address, 0x7fff12345678);

    for (uint64_t type = 0; type < 32; type++)
        assert_int_equal(gate_decode((0x80 | type) << 40, 0).type == GATE_INVALID, type != 14 && type != 15);
}

static void expect_vectors(bool (*holds)(unsigned vector), uint32_t wanted)
{
    for (unsigned vector = 0; vector < VECTOR_COUNT; vector++)
        assert_int_equal(holds(vector), vector < FIRST_INTERRUPT && wanted >> vector & 1);
}

static void the_vectors_are_classed(void **state G_GNUC_UNUSED)
{
    expect_vectors(vector_has_error_code, 0x60227d00);
    expect_vectors(vector_escalates, 0x00307d01);
}

static void syscall_saves_and_masks(void **state)
{
    bench *test = *state;
    const delivery result = delivered(test, BY_SYSCALL);
    assert_true(term_is_false(result.faults) && term_is_false(result.traps_first));
    expect_start(&result, 0x2008d7, OLD_RSP, 0x18);
    expect_word(result.state.word[FIELD_RCX], USER_RIP);
    expect_word(result.state.word[FIELD_R11], 0x247fd7);
    assert_int_equal(result.pushed_count, 0);
    assert_ptr_equal(result.state.word[FIELD_RAX], test->state.word[FIELD_RAX]);
}

static void syscall_follows_odd_msrs(void **state)
{
    bench *test = *state;
    test->cpu.star = word(test, 0x0023001300000000);
    test->event.fmask = word(test, 0xfffffeff);
    const delivery result = delivered(test, BY_SYSCALL);
    expect_start(&result, 0x102, OLD_RSP, 0x1b);
    assert_true(term_is_true(result.traps_first));
}

static void sysenter_keeps_most_flags(void **state)
{
    const delivery result = delivered(*state, BY_SYSENTER);
    expect_start(&result, 0x247dd7, RSP0, 0x18);
    assert_true(term_is_true(result.traps_first));
    assert_ptr_equal(result.state.word[FIELD_RCX], ((bench *)*state)->state.word[FIELD_RCX]);
}

static void each_vendor_lacks_an_instruction(void **state)
{
    bench *test = *state;
    const delivery narrow = delivered(test, BY_SYSCALL32), sysenter = delivered(test, BY_SYSENTER);
    assert_ptr_equal(narrow.faults, term_not(test->cpu.amd));
    assert_ptr_equal(sysenter.faults, test->cpu.amd);
    assert_true(narrow.fault_vector == VECTOR_UD && sysenter.fault_vector == VECTOR_UD);

    test->cpu.sysenter_cs = word(test, 3);
    assert_true(term_is_true(delivered(test, BY_SYSENTER).faults));
    test->cpu.amd = term_truth(test->store, false);
    expect_fault(delivered(test, BY_SYSENTER), VECTOR_GP, 0);
}

static void a_gate_pushes_the_frame(void **state)
{
    bench *test = *state;
    test->event.vector = VECTOR_PF;
    test->event.error_code = word(test, 6);
    const delivery result = delivered(test, BY_HARDWARE);
    assert_true(term_is_false(result.faults) && term_is_false(result.traps_first));
    expect_start(&result, 0x243cd7, RSP0 - 48, 0);
    const uint64_t pushed[] = {6, USER_RIP, 0x33, ALL_FLAGS, OLD_RSP, 0x2b};
    assert_int_equal(result.pushed_count, G_N_ELEMENTS(pushed));
    for (size_t i = 0; i < G_N_ELEMENTS(pushed); i++)
        expect_word(result.pushed[i], pushed[i]);
}

static void ring_0_keeps_its_stack_unless_there_is_an_ist(void **state)
{
    bench *test = *state;
    test->event.from_user = false;
    test->state.word[FIELD_SS] = word(test, 0x18);
    test->event.through.type = GATE_TRAP;
    delivery result = delivered(test, BY_INT);
    expect_start(&result, 0x243ed7, OLD_RSP - 8 - 40, 0x18);
    expect_word(result.pushed[3], OLD_RSP);

    test->event.through.ist = 3;
    result = delivered(test, BY_INT);
    expect_start(&result, 0x243ed7, IST3 - 12 - 40, 0x18);
}

static void a_gate_refuses_in_order(void **state)
{
    bench *test = *state;
    gate *through = &test->event.through;
    through->present = false;
    expect_fault(delivered(test, BY_INT), VECTOR_GP, 0x102);
    expect_fault(delivered(test, BY_HARDWARE), VECTOR_NP, 0x103);
    through->dpl = 3;
    expect_fault(delivered(test, BY_INT), VECTOR_NP, 0x102);
    through->type = GATE_INVALID;
    expect_fault(delivered(test, BY_HARDWARE), VECTOR_GP, 0x103);

    test->event.vector = VECTOR_PF;
    expect_fault(delivered(test, BY_HARDWARE), VECTOR_DF, 0);
    expect_fault(delivered(test, BY_INT), VECTOR_GP, 0x72);
}

/* Replay tests the model on constants, and the proof uses it on variables. */
static void variables_and_constants_agree(void **state)
{
    bench *test = *state;
    g_autoptr(model) values = model_new();
    g_autoptr(GRand) source = g_rand_new_with_seed(1);
    const frame unknown = frame_variables(test->store, 0);
    for (unsigned i = 0; i < 500; i++) {
        for (field which = 0; which < FIELD_COUNT; which++) {
            test->state.word[which] = word(test, g_rand_int(source));
            model_set(values, unknown.word[which], test->state.word[which]->value);
        }
        test->event.from_user = g_rand_boolean(source);
        test->event.through.type = g_rand_boolean(source) ? GATE_TRAP : GATE_INTERRUPT;
        test->event.fmask = word(test, g_rand_int(source));
        const delivery folded = delivered(test, i % (BY_HARDWARE + 1));
        const delivery general = deliver(&test->cpu, &unknown, &test->event);
        for (field which = 0; which < FIELD_COUNT; which++)
            expect_word(folded.state.word[which], model_value(values, general.state.word[which]));
        assert_int_equal(term_is_true(folded.traps_first), model_value(values, general.traps_first));
    }
}

int main(void)
{
#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gate_is_decoded), cmocka_unit_test(the_vectors_are_classed),
        ON_BENCH(syscall_saves_and_masks),   ON_BENCH(syscall_follows_odd_msrs),
        ON_BENCH(sysenter_keeps_most_flags), ON_BENCH(each_vendor_lacks_an_instruction),
        ON_BENCH(a_gate_pushes_the_frame),   ON_BENCH(ring_0_keeps_its_stack_unless_there_is_an_ist),
        ON_BENCH(a_gate_refuses_in_order),   ON_BENCH(variables_and_constants_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
