/* A kernel's own bytes are run through their exit, and the classification fits what happened. */
#include "check/explain/counterexample.h"
#include "diff/confirm.h"
#include "diff/deviation.h"
#include "diff/probe.h"
#include "harness/guest/run.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define CODE UINT64_C(0xffffffff81000ff0) /* so that the path crosses a page */
#define STACK UINT64_C(0xffffc90000003f00)
#define PER_CPU UINT64_C(0xffff888000100000)
#define USER_RIP UINT64_C(0x401000)
#define USER_RSP UINT64_C(0x7ffc00000000)

/* The exit is the last two or three bytes, and guards nothing. */
#define PATH(name, text)                       \
    extern const uint8_t name[], name##_end[]; \
    __asm__(".pushsection .rodata; " #name ": " text "; " #name "_end: .popsection")
#define CODE_OF(name) .code = (name), .code_end = name##_end

PATH(fast, "mov %cr3, %rdi; bts $63, %rdi; or $0x1800, %rdi; mov %rdi, %cr3;"
           "mov $0x48, %ecx; wrmsr; pushf; pop %rsi; and $0x100, %esi; mov %gs:8, %rdi; verw 8(%rsp);"
           "mov (%rsp), %rcx; mov 16(%rsp), %r11; mov 24(%rsp), %rsp; swapgs; sysretq");
PATH(slow, "swapgs; iretq");
PATH(timed, "rdtsc; sysretq");
PATH(straying, "jmp .+0x40; sysretq");
PATH(spinning, "jmp .; sysretq");
PATH(reading, "mov 0x1000(%rsp), %rax; sysretq");
PATH(switching, "mov %rsp, %cr3; sysretq");

typedef struct {
    const uint8_t *code, *code_end;
    const char *obligation; /* NULL for a witness */
    uint64_t rip, rflags;   /* 0 for the ordinary value */
    uint64_t rdi;           /* what the path loads; the frame has 0 */
    uint64_t stack;
    const char *expect_name;
    uint64_t expect_value;
} scene;

static void add_word(node *run, const char *kind, const char *name, uint64_t value)
{
    node_set(node_add_text(run, kind, "0x%" PRIx64, value), "name", name);
}

static void add_memory(node *run, uint64_t address, const void *bytes, size_t size)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
    node_set_hex(node_add_text(run, "memory", "%s", text->str), "address", address);
}

static void add_run(node *example, const scene *set, const guest_frame *saved)
{
    const size_t size = (size_t)(set->code_end - set->code);
    const uint64_t stack = set->stack ? set->stack : STACK;
    node *const run = node_add(example, "run");
    node_set_hex(run, "start", CODE);
    node_set_hex(run, "stop", CODE + size - (set->code == slow ? 2 : 3));
    add_word(run, "register", "rsp", stack);
    add_word(run, "register", "gs-base", PER_CPU);
    add_word(run, "register", "cr3", RUN_TABLES);
    add_memory(run, CODE, set->code, size);
    add_memory(run, stack, saved, sizeof *saved);
    add_memory(run, PER_CPU + 8, &set->rdi, sizeof set->rdi);
    add_word(run, "expect", "rsi", 0);
    add_word(run, "expect", "rdi", set->rdi);
    add_word(run, "expect", "gs-base", 0);
    add_word(run, "expect", "other-gs-base", PER_CPU);
    add_word(run, "expect", "cr3", set->code == fast ? RUN_TABLES + 0x1800 : RUN_TABLES);
    if (set->expect_name)
        add_word(run, "expect", set->expect_name, set->expect_value);
}

static node *add_example(node *report, const scene *set)
{
    g_autoptr(term_store) store = term_store_new();
    g_autoptr(model) values = model_new();
    const machine_facts facts = machine_defaults();
    const machine cpu = machine_new(store, &facts, NULL);
    const guest_frame saved = {set->rip ? set->rip : USER_RIP, 0x33, set->rflags ? set->rflags : 0x202,
                               USER_RSP, 0x2b};
    const uint64_t words[FIELD_COUNT] = {
        [FIELD_RIP] = saved.rip,    [FIELD_RCX] = saved.rip, [FIELD_RFLAGS] = saved.rflags,
        [FIELD_R11] = saved.rflags, [FIELD_RSP] = saved.rsp, [FIELD_CS] = saved.cs,
        [FIELD_SS] = saved.ss};
    return_pair leaving = {.instruction = set->code == slow ? EXIT_IRETQ : EXIT_SYSRETQ};
    for (field which = 0; which < FIELD_COUNT; which++)
        leaving.reference.word[which] = term_constant(store, 64, words[which]);
    leaving.live = leaving.popped = leaving.reference;
    leaving.live.word[FIELD_RFLAGS] = term_constant(store, 64, 2);
    leaving.live.word[FIELD_RDI] = term_constant(store, 64, set->rdi);

    node *const parent = node_add(report, "obligation");
    node_set(parent, "id", set->obligation ? set->obligation : "equivalence");
    node *const example = counterexample_record(parent, set->obligation ? "counterexample" : "witness", &cpu,
                                                &leaving, term_truth(store, true), values);
    add_run(example, set, &saved);
    return example;
}

static void expect_replay(const node *example, const char *name, const char *pattern)
{
    const node *const replay = node_find(example, "replay", "emulator", name);
    g_autofree char *got = g_strjoin(": ", node_get(replay, "result"), node_get(replay, "note"), NULL);
    if (!g_pattern_match_simple(pattern, got))
        fail_msg("%s gave '%s', not '%s'", name, got, pattern);
}

/* 10.0 does, and 7.2 does not. */
static bool qemu_checks_sysret(void)
{
    platform where = {.which = EMULATOR_QEMU};
    g_autofree observation *seen = probe_with_cases(&where, NULL, 0, 0, NULL);
    assert_non_null(seen);
    for (unsigned i = 0; i < DEVIATION_COUNT; i++)
        if (where.deviations & DEVIATION_BIT(i) && g_str_equal(DEVIATIONS[i].name, "sysret-unchecked"))
            return false;
    return true;
}

static void each_scene_gets_its_classification(void **state G_GNUC_UNUSED)
{
    const struct {
        scene set;
        const char *bochs, *qemu; /* QEMU's is the same if NULL */
    } rows[] = {
        {{CODE_OF(fast)}, "confirmed*", NULL},
        {{CODE_OF(slow)}, "confirmed*", NULL},
        {{CODE_OF(fast), "no-kernel-fault", .rip = UINT64_C(1) << 47},
         "confirmed: #GP(0) in ring 0 at the sysretq, with rsp = 0x7ffc00000000",
         qemu_checks_sysret() ? NULL : "cannot-show*non-canonical*"},
        {{CODE_OF(fast), "single-step", .rflags = 0x302},
         "cannot-show: it delays*",
         "confirmed: #DB before*"},
        {{CODE_OF(fast), "equivalence", .rflags = 0x10202}, "cannot-show: it loads RF*", NULL},
        {{CODE_OF(fast), "equivalence", .rdi = 7}, "confirmed: rdi = 0x7, not 0", NULL},
        {{CODE_OF(fast), "no-leak", .rdi = PER_CPU}, "confirmed*", NULL},
        {{CODE_OF(fast), "no-irq-window"}, "cannot-show*no trace*", NULL},
        {{CODE_OF(fast), "single-step"}, "contradicted*keeps the obligation*", NULL},
        {{CODE_OF(fast), .expect_name = "rbx", .expect_value = 1}, "contradicted*rbx = 0, not*", NULL},
        {{CODE_OF(fast), .expect_name = "rflags", .expect_value = 0x202}, "contradicted*rflags*", NULL},
        {{CODE_OF(fast), .stack = GUEST_IMAGE}, "cannot-show*cannot map*", NULL},
        {{CODE_OF(fast), .stack = UINT64_C(1) << 60}, "cannot-show*not canonical*", NULL},
        {{CODE_OF(straying)}, "contradicted*left the predicted path*", NULL},
        {{CODE_OF(spinning)}, "contradicted*left the predicted path*", NULL},
        {{CODE_OF(timed)}, "cannot-show*time stamp*", NULL},
        {{CODE_OF(reading)}, "cannot-show*lacks 0xffffc90000004f00*", NULL},
        {{CODE_OF(switching)}, "cannot-show*page tables*", NULL},
    };
    g_autoptr(node) report = node_new("exitproof");
    const node *examples[G_N_ELEMENTS(rows)];
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        examples[i] = add_example(report, &rows[i].set);
    g_autoptr(GError) error = NULL;
    if (!confirm_report(report, NULL, &error))
        fail_msg("%s", error->message);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        expect_replay(examples[i], "bochs", rows[i].bochs);
        expect_replay(examples[i], "qemu", rows[i].qemu ? rows[i].qemu : rows[i].bochs);
    }
    assert_false(confirm_contradicted(examples[0]));
    assert_true(confirm_contradicted(report));
}

static void a_malformed_run_is_an_error(void **state G_GNUC_UNUSED)
{
    g_autoptr(node) report = node_new("exitproof");
    g_autoptr(GError) error = NULL;
    add_example(report, &(scene){CODE_OF(fast), .expect_name = "r16"});
    assert_false(confirm_report(report, NULL, &error));
    assert_non_null(strstr(error->message, "r16"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scene_gets_its_classification),
        cmocka_unit_test(a_malformed_run_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
