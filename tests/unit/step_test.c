/* What the differential tests cannot see: control flow, spelling, the shape of conditions, and refusals. */
#include "exec/isa/step.h"
#include "exec/text/instruction_text.h"
#include "tests/support/test_case.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <cpuid.h>

enum { ADDRESS = 0x1000 };

typedef struct {
    term_store *store;
    term cpu[CPU_COUNT], before[CPU_COUNT];
    unsigned accesses, accesses_by_gs;
    term written; /* to an MSR or a control register */
    bus outside;
} bench;

static term free_value(void *context, unsigned width, const char *name)
{
    return term_variable(((bench *)context)->store, width, name, 0);
}

static void count_store(void *context, term address G_GNUC_UNUSED, term value G_GNUC_UNUSED, bool by_gs)
{
    ((bench *)context)->accesses++;
    ((bench *)context)->accesses_by_gs += by_gs;
}

static term count_load(void *context, term address, unsigned size, bool by_gs)
{
    count_store(context, address, NULL, by_gs);
    return free_value(context, 8 * size, "loaded");
}

static void note_msr(void *context, term index G_GNUC_UNUSED, term value)
{
    ((bench *)context)->written = value;
}

static void note_control(void *context, unsigned number, term value)
{
    assert_int_equal(number, 4);
    ((bench *)context)->written = value;
}

static int set_up(void **state)
{
    bench *it = *state = g_new0(bench, 1);
    it->store = term_store_new();
    it->outside = (bus){count_load, count_store, free_value, note_msr, .context = it};
    for (unsigned i = 0; i < CPU_COUNT; i++)
        it->cpu[i] = it->before[i] = free_value(it, i >= CPU_CF && i <= CPU_STI_SHADOW ? 1 : 64, "start");
    return 0;
}

static int tear_down(void **state)
{
    term_store_free(((bench *)*state)->store);
    g_free(*state);
    return 0;
}

static instruction decode(const char *hex)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    size_t count = 0;
    for (char *end = NULL; *hex; hex = end)
        bytes[count++] = (uint8_t)strtoul(hex, &end, 16);
    instruction decoded;
    assert_true(instruction_decode(&decoded, bytes, count, ADDRESS));
    assert_int_equal(instruction_end(&decoded), ADDRESS + count);
    assert_int_equal(instruction_length(bytes, count), count);
    assert_int_equal(instruction_length(bytes, count - 1), 0);
    return decoded;
}

static step_result run(bench *it, const char *hex)
{
    const instruction decoded = decode(hex);
    return step(&decoded, it->cpu, &it->outside);
}

static void instructions_are_classified_and_spelt(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *hex, *text;
        flow flow;
        bool serialises;
    } cases[] = {
        {"f7 c2 00 00 01 00", "test $0x10000,%edx", FLOW_NEXT, false},
        {"48 83 7c 24 08 33", "cmpq $0x33,0x8(%rsp)", FLOW_NEXT, false},
        {"65 48 8b 24 25 04 60 00 00", "mov %gs:0x6004,%rsp", FLOW_NEXT, false},
        {"48 8d 05 10 00 00 00", "lea 0x10(%rip),%rax", FLOW_NEXT, false},
        {"48 83 e4 f0", "and $0xfffffffffffffff0,%rsp", FLOW_NEXT, false},
        {"0f b6 07", "movzbl (%rdi),%eax", FLOW_NEXT, false},
        {"0f 93 c0", "setae %al", FLOW_NEXT, false},
        {"f3 48 a5", "rep movsq", FLOW_NEXT, false},
        {"f0 80 20 01", "lock andb $0x1,(%rax)", FLOW_NEXT, false},
        {"0f 22 df", "mov %rdi,%cr3", FLOW_NEXT, true},
        {"0f 20 df", "mov %cr3,%rdi", FLOW_NEXT, false},
        {"0f 30", "wrmsr", FLOW_NEXT, true},
        {"75 10", "jne 0x1012", FLOW_BRANCH, false},
        {"ff e0", "jmp *%rax", FLOW_JUMP, false},
        {"e8 00 01 00 00", "call 0x1105", FLOW_CALL, false},
        {"c3", "ret", FLOW_RETURN, false},
        {"0f 0b", "ud2", FLOW_TRAP, false},
        {"48 0f 07", "sysretq", FLOW_EXIT, false},
        {"0f 07", "sysretl", FLOW_EXIT, false},
        {"48 cf", "iretq", FLOW_EXIT, true},
        {"cf", "iretd", FLOW_FOREIGN, true},
        {"48 cb", "lretq", FLOW_FOREIGN, false},
        {"0f 05", "syscall", FLOW_FOREIGN, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const instruction decoded = decode(cases[i].hex);
        g_autofree char *text = instruction_text(&decoded);
        assert_string_equal(text, cases[i].text);
        assert_int_equal(decoded.flow, cases[i].flow);
        assert_int_equal(instruction_serialises(&decoded), cases[i].serialises);
    }
    assert_int_equal(decode("48 0f 35").exit, EXIT_SYSEXITQ);
    assert_int_equal(decode("0f 35").exit, EXIT_SYSEXITL);
    assert_int_equal(decode("48 cf").exit, EXIT_IRETQ);
}

static void a_branch_reads_as_its_comparison(void **state)
{
    bench *it = *state;
    term a = it->cpu[FIELD_RAX], b = it->cpu[FIELD_RBX];
    run(it, "48 39 d8"); /* cmp %rbx,%rax */
    assert_ptr_equal(run(it, "74 00").taken, term_equal(a, b));
    assert_ptr_equal(run(it, "72 00").taken, term_below(a, b));
    assert_ptr_equal(run(it, "7c 00").taken, term_less(a, b));
    assert_ptr_equal(run(it, "7f 00").taken, term_not(term_or(term_less(a, b), term_equal(a, b))));
    run(it, "48 85 d8"); /* test %rbx,%rax */
    assert_ptr_equal(run(it, "74 00").taken, term_is(term_binary(OP_AND, a, b), 0));
}

static void idioms_forget_the_old_value(void **state)
{
    bench *it = *state;
    it->cpu[FIELD_RDX] = term_variable(it->store, 64, "secret", 1);
    run(it, "48 19 d2"); /* sbb %rdx,%rdx */
    for (unsigned i = 0; i < CPU_COUNT; i++)
        assert_int_equal(it->cpu[i]->tags, 0);
    run(it, "31 c0"); /* xor %eax,%eax */
    run(it, "29 c9"); /* sub %ecx,%ecx */
    assert_true(term_is_true(term_and(term_is(it->cpu[FIELD_RAX], 0), term_is(it->cpu[FIELD_RCX], 0))));
}

static void a_shift_by_nothing_keeps_the_flags(void **state)
{
    bench *it = *state;
    run(it, "48 c1 e0 40"); /* shl $64,%rax */
    assert_memory_equal(it->cpu, it->before, CPU_STI_SHADOW * sizeof(term));
}

static void the_bus_sees_what_leaves_the_registers(void **state)
{
    bench *it = *state;
    run(it, "65 ff 34 25 00 60 00 00"); /* push %gs:0x6000 */
    run(it, "0f 00 2d 00 00 00 00");    /* verw 0(%rip) */
    assert_int_equal(it->accesses, 3);
    assert_int_equal(it->accesses_by_gs, 1);
    run(it, "0f 30");
    assert_ptr_equal(it->written,
                     term_concat(term_resize(it->cpu[FIELD_RDX], 32), term_resize(it->cpu[FIELD_RAX], 32)));
    it->outside.write_control = note_control;
    assert_true(run(it, "0f 22 e3").modelled); /* mov %rbx,%cr4 */
    assert_ptr_equal(it->written, it->cpu[FIELD_RBX]);
}

static void a_bounded_fill_goes_by_words(void **state)
{
    bench *it = *state;
    run(it, "fc");
    it->cpu[FIELD_RCX] = term_constant(it->store, 64, 16384);
    assert_true(run(it, "f3 aa").modelled); /* rep stosb */
    assert_int_equal(it->accesses, 2048);
    it->cpu[FIELD_RCX] = term_constant(it->store, 64, 16385);
    assert_false(run(it, "f3 aa").modelled);
}

static void the_rest_is_refused(void **state)
{
    static const char *const refused[] = {
        "f3 48 a5",                   /* rep movsq with any count, on a bus that takes no range */
        "0f 22 e0",                   /* mov %rax,%cr4, with nobody listening */
        "0f 01 10",                   /* lgdt */
        "0f 01 18",                   /* lidt */
        "c8 08 00 01",                /* enter, nested */
        "66 ff e0",                   /* jmp, which the vendors decode differently */
        "f2 e1 00",                   /* repnz loope */
        "f3 41 90",                   /* pause, or an exchange */
        "66 48 0f 38 f1 38",          /* movbe, with two operand sizes */
        "67 41 8b 04 05 00 00 00 00", /* no base, or R13D */
        "0f ae 20",                   /* xsave, on a bus with no conditional store */
        "0f 28 c1",                   /* movaps, on a bus with no vectors */
        "f2 0f 10 c1",                /* the SSE movsd */
        "cd 80",                      /* int */
        "ff 28",                      /* ljmp */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        if (run(*state, refused[i]).modelled)
            fail_msg("%s is modelled", refused[i]);
}

static void note_reach(void *context, term when G_GNUC_UNUSED, term address, term value,
                       bool by_gs G_GNUC_UNUSED)
{
    ((bench *)context)->written = term_with(OP_ADD, address, value->width / 8);
}

/* The differential test has room for x87, SSE and AVX alone. */
static void xsave_covers_this_processors_components(void **state)
{
    enum { SAVE_LEAF = 0xd };
    bench *it = *state;
    it->outside.store_if = note_reach;
    it->cpu[FIELD_RDI] = term_constant(it->store, 64, 0);
    for (unsigned bit = 2, size, offset, unused; bit < 63; bit++) {
        __cpuid_count(SAVE_LEAF, bit, size, offset, unused, unused);
        it->cpu[FIELD_RAX] = term_constant(it->store, 64, UINT64_C(1) << bit);
        it->cpu[FIELD_RDX] = term_with(OP_SHR, it->cpu[FIELD_RAX], 32);
        assert_true(run(it, "0f ae 27").modelled); /* xsave (%rdi) */
        assert_true(!offset || it->written->value >= offset + size);
        assert_true(run(it, "0f c7 2f").modelled); /* xsaves (%rdi) */
        assert_true(it->written->value >= 576 + size);
    }
}

static void serialize_alone_has_no_oracle(void **state)
{
    bench *it = *state;
    size_t count = 0;
    const isa_row *rows = isa_rows(&count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(rows[i].oracle == ORACLE_NONE, rows[i].mnemonic == ZYDIS_MNEMONIC_SERIALIZE);
    assert_true(run(it, "0f 01 e8").modelled);
    it->cpu[CPU_STI_SHADOW] = it->before[CPU_STI_SHADOW];
    assert_memory_equal(it->cpu, it->before, sizeof it->cpu);
}

static void the_comparison_objects_to_a_wrong_meaning(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    test_case tried = {decode("48 01 08"), .before.code = {0x48, 0x01, 0x08, 0xcc}}; /* add %rcx,(%rax) */
    tried.decoded.address = tried.before.word[WORD_RIP] = TEST_CASE_CODE;
    tried.before.word[WORD_RFLAGS] = 0x202;
    tried.before.word[FIELD_RAX] = TEST_CASE_WINDOW;
    tried.before.word[FIELD_RCX] = 0x49;
    tried.before.window[0] = 0x48;
    test_case_run_on_host(&tried, 1, NULL);
    assert_null(test_case_disagreement(&tried, random));

    const char *const others[] = {"48 09 08", "48 39 08", "48 0f c1 08"}; /* or, cmp, xadd */
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        tried.decoded.row = decode(others[i]).row;
        g_autofree char *difference = test_case_disagreement(&tried, random);
        assert_non_null(difference);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(instructions_are_classified_and_spelt),
        TEST(a_branch_reads_as_its_comparison),
        TEST(idioms_forget_the_old_value),
        TEST(a_shift_by_nothing_keeps_the_flags),
        TEST(the_bus_sees_what_leaves_the_registers),
        TEST(a_bounded_fill_goes_by_words),
        TEST(the_rest_is_refused),
        TEST(xsave_covers_this_processors_components),
        TEST(serialize_alone_has_no_oracle),
        TEST(the_comparison_objects_to_a_wrong_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
