/* Replay objects when the model of the entries is broken, rule by rule, and when an observation is off. */
#include "diff/campaign.h"
#include "diff/entry_deviation.h"
#include "diff/entry_expectation.h"
#include "diff/entry_generate.h"
#include "diff/entry_tally.h"
#include "diff/probe.h"
#include "reports/text/render.h"
#include "spec/text/rule_name.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { CASES = 3000 };

static platform PLATFORMS[] = {
    {.which = EMULATOR_BOCHS}, {.which = EMULATOR_QEMU}, {.which = EMULATOR_QEMU, .amd = true, .la57 = true}};

typedef struct {
    entry_trial trials[CASES];
    entry_observation *seen;
} recording;

static int record(void **state)
{
    recording *const all = *state = g_new0(recording, G_N_ELEMENTS(PLATFORMS));
    for (uint32_t i = 0; i < G_N_ELEMENTS(PLATFORMS); i++) {
        generate_entries(1, i, PLATFORMS[i], all[i].trials, CASES);
        all[i].seen = probe_with_entries(&PLATFORMS[i], all[i].trials, CASES, 0, NULL);
        assert_non_null(all[i].seen);
    }
    return 0;
}

static int forget(void **state)
{
    recording *const all = *state;
    for (size_t i = 0; i < G_N_ELEMENTS(PLATFORMS); i++)
        g_free(all[i].seen);
    g_free(all);
    return 0;
}

static void judge(tally *counts, const recording *one, platform where, rule_set omitted)
{
    g_autoptr(entry_predictor) oracle = entry_predictor_new(omitted);
    for (size_t i = 0; i < CASES; i++)
        entry_tally_case(counts, i, &(entry_question){oracle, where, &one->trials[i]}, &one->seen[i]);
}

static tally judged_without(const recording *all, rule_set omitted)
{
    tally counts = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(PLATFORMS); i++)
        judge(&counts, &all[i], PLATFORMS[i], omitted);
    return counts;
}

static void the_whole_model_stands(void **state)
{
    const tally counts = judged_without(*state, 0);
    assert_int_equal(counts.cases[MATCH_CONTRADICTED], 0);
    for (unsigned i = 0; i < ENTRY_DEVIATION_COUNT; i++)
        if (counts.probed & DEVIATION_BIT(i) && (!counts.occurred[i] || counts.absent[i]))
            fail_msg("%s showed in the probe, and not in every case", ENTRY_DEVIATIONS[i].name);
}

static void each_missing_rule_is_noticed(void **state)
{
    for (delivery_rule which = 0; which < DELIVERY_RULE_COUNT; which++)
        if (!judged_without(*state, RULE_BIT(which)).cases[MATCH_CONTRADICTED])
            fail_msg("the lack of %s was not noticed", delivery_rule_name(which));
}

static void each_cause_arrives_from_each_mode(void **state)
{
    enum { KERNEL = 1, USER_32 = 2, USER_64 = 4 };
    const recording *const all = *state;
    g_autoptr(entry_predictor) oracle = entry_predictor_new(0);
    unsigned modes[CAUSE_COUNT] = {0}, ists = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(PLATFORMS) * CASES; i++) {
        const entry_trial *const tried = &all[i / CASES].trials[i % CASES];
        const uint64_t cs = tried->from.cs;
        if (entry_predict(&(entry_question){oracle, PLATFORMS[i / CASES], tried}, 0).faults)
            continue;
        modes[tried->cause] |= cs == ENTRY_KERNEL_CS ? KERNEL : cs == ENTRY_USER_CS ? USER_64 : USER_32;
        ists |= 1U << gate_decode(tried->gate[0], tried->gate[1]).ist;
    }
    for (entry_cause cause = 0; cause < CAUSE_COUNT; cause++)
        assert_int_equal(modes[cause], cause == CAUSE_INTO ? USER_32 : KERNEL | USER_32 | USER_64);
    assert_int_equal(ists, 0xff);
}

static void a_wrong_vendor_is_noticed(void **state)
{
    tally counts = {0};
    platform intel = PLATFORMS[2];
    intel.amd = false;
    judge(&counts, (const recording *)*state + 2, intel, 0);
    assert_int_not_equal(counts.cases[MATCH_CONTRADICTED], 0);
}

/* No deviation is wide enough to excuse a wrong word. */
static void each_wrong_observation_is_noticed(void **state)
{
#define AT(member) offsetof(entry_observation, member)
    static const size_t BYTES[] = {
        AT(frame.rip), AT(frame.cs),   AT(frame.rflags), AT(frame.rsp), AT(frame.ss), AT(rcx),
        AT(r11),       AT(stack[0]),   AT(stack[1]),     AT(stack[2]),  AT(stack[3]), AT(stack[4]),
        AT(stack[5]),  AT(error_code), AT(changed),      AT(vector),    AT(stepped)};
    const recording *const all = *state;
    g_autoptr(entry_predictor) oracle = entry_predictor_new(0);
    tally counts = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(PLATFORMS) * CASES; i++) {
        const entry_question asked = {oracle, PLATFORMS[i / CASES], &all[i / CASES].trials[i % CASES]};
        const size_t byte = BYTES[i % G_N_ELEMENTS(BYTES)];
        entry_observation seen = all[i / CASES].seen[i % CASES];
        if (seen.vector == VECTOR_DF && byte < sizeof seen.frame)
            continue;
        ((uint8_t *)&seen)[byte] ^= 0x20;
        assert_int_equal(entry_tally_case(&counts, i, &asked, &seen), MATCH_CONTRADICTED);
    }
}

static void expect_text(const node *report, const char *wanted)
{
    g_autofree char *text = text_render(report, false, false);
    if (!strstr(text, wanted))
        fail_msg("no '%s' in:\n%s", wanted, text);
}

/* As if Bochs had been mended: it does just what the model says. */
static void a_deviation_that_stops_is_reported(void **state)
{
    const recording *const bochs = *state;
    g_autoptr(entry_predictor) oracle = entry_predictor_new(0);
    tally counts = {0};
    for (size_t i = 0; i < CASES; i++) {
        const entry_question asked = {oracle, PLATFORMS[0], &bochs->trials[i]};
        const entry_effect predicted = entry_predict(&asked, 0);
        const entry_expectation expected = entry_expectation_of(asked.tried, &predicted);
        assert_int_equal(entry_tally_case(&counts, i, &asked, &expected.seen), MATCH_AGREED);
    }
    g_autoptr(node) report = node_new("exitproof");
    node *const emulation = node_add(report, "emulation");
    node_add(emulation, "agreement");
    entry_tally_record(emulation, EMULATOR_BOCHS, &counts);
    expect_text(report, "bochs no longer always clears the RPL");
}

static void a_contradicted_entry_alone_refutes(void **state G_GNUC_UNUSED)
{
    const campaign plan = {EMULATOR_BIT(EMULATOR_BOCHS), 300,
                           .omitted_entry_rules = RULE_BIT(RULE_GATE_ABSENT)};
    g_autoptr(node) report = node_new("exitproof");
    node *const emulation = node_add(report, "emulation");
    assert_true(campaign_run(&plan, emulation, NULL));
    assert_int_equal(node_verdict(emulation), VERDICT_REFUTED);
    assert_true(node_has(node_child(emulation, "agreement"), "contradicted", "0"));
    expect_text(report, "bochs contradicts the model in entry case");
    expect_text(report, "observed     #NP(");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_model_stands),
        cmocka_unit_test(each_missing_rule_is_noticed),
        cmocka_unit_test(each_cause_arrives_from_each_mode),
        cmocka_unit_test(a_wrong_vendor_is_noticed),
        cmocka_unit_test(each_wrong_observation_is_noticed),
        cmocka_unit_test(a_deviation_that_stops_is_reported),
        cmocka_unit_test(a_contradicted_entry_alone_refutes),
    };
    return cmocka_run_group_tests(tests, record, forget);
}
