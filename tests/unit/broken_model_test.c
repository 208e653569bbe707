/* Replay objects when the model is broken, rule by rule, and when an observation is off in any respect. */
#include "diff/campaign.h"
#include "diff/generate.h"
#include "diff/probe.h"
#include "diff/tally.h"
#include "reports/text/render.h"
#include "spec/text/rule_name.h"
#include "spec/x86/descriptor.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { CASES = 3000 };

/* Both emulators depart from the first, and neither keeps AMD's cached SS. */
static const rule_set BEYOND_THE_EMULATORS =
    RULE_BIT(RULE_SYSRET_CLEARS_RF) | RULE_BIT(RULE_SYSRET_CACHED_SS_AMD);

static platform PLATFORMS[] = {
    {.which = EMULATOR_BOCHS}, {.which = EMULATOR_QEMU}, {.which = EMULATOR_QEMU, .amd = true, .la57 = true}};

typedef struct {
    replay_case cases[CASES];
    observation *seen;
} recording;

static int record(void **state)
{
    recording *const all = *state = g_new0(recording, G_N_ELEMENTS(PLATFORMS));
    for (uint32_t i = 0; i < G_N_ELEMENTS(PLATFORMS); i++) {
        generate_cases(1, i, PLATFORMS[i], all[i].cases, CASES);
        all[i].seen = probe_with_cases(&PLATFORMS[i], all[i].cases, CASES, 0, NULL);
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

static tally judged_without(const recording *all, rule_set omitted)
{
    g_autoptr(predictor) oracle = predictor_new(omitted);
    tally counts = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(PLATFORMS); i++)
        for (size_t each = 0; each < CASES; each++)
            tally_case(&counts, oracle, PLATFORMS[i], each, &all[i].cases[each],
                       &all[i].seen[each * WAY_COUNT]);
    return counts;
}

static void the_whole_model_stands(void **state)
{
    const tally counts = judged_without(*state, 0);
    assert_int_equal(counts.cases[MATCH_CONTRADICTED], 0);
    for (unsigned i = 0; i < DEVIATION_COUNT; i++)
        if (counts.probed & DEVIATION_BIT(i) && (!counts.occurred[i] || counts.absent[i]))
            fail_msg("%s showed in the probe, and not in every case", DEVIATIONS[i].name);
}

static void each_missing_rule_is_noticed(void **state)
{
    for (rule which = 0; which < RULE_COUNT; which++) {
        const bool noticed = judged_without(*state, RULE_BIT(which)).cases[MATCH_CONTRADICTED] > 0;
        if (noticed == !!(BEYOND_THE_EMULATORS & RULE_BIT(which)))
            fail_msg("the lack of %s was %s", rule_name(which), noticed ? "noticed" : "not noticed");
    }
}

static bool has(uint64_t descriptor, unsigned bit)
{
    return descriptor >> bit & 1;
}

/* The model's branches that let IRETQ through, and so belong to no rule. */
static void each_odd_segment_is_returned_to(void **state)
{
    const recording *const bochs = *state;
    g_autoptr(predictor) oracle = predictor_new(0);
    unsigned conforming = 0, narrow_code = 0, narrow_stack = 0, growing_down = 0;
    for (size_t i = 0; i < CASES; i++) {
        const question asked = {oracle, PLATFORMS[0], &bochs->cases[i].way[WAY_REFERENCE]};
        const effect predicted = predict(&asked);
        const trial_setup *const setup = &asked.tried->setup;
        if (predicted.faults)
            continue;
        conforming += (setup->code_descriptor >> DESCRIPTOR_DPL & 3) != 3;
        narrow_code += !predicted.long_mode && !predicted.default_32;
        narrow_stack += !predicted.long_mode && !has(setup->stack_descriptor, DESCRIPTOR_BIG);
        growing_down += !predicted.long_mode && has(setup->stack_descriptor, DESCRIPTOR_CONFORMING);
    }
    assert_true(conforming && narrow_code && narrow_stack && growing_down);
}

static void a_wrong_machine_is_noticed(void **state)
{
    const recording *const wide_amd = (const recording *)*state + 2;
    platform wrong[] = {PLATFORMS[2], PLATFORMS[2]};
    wrong[0].la57 = wrong[1].amd = false;
    g_autoptr(predictor) oracle = predictor_new(0);
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        tally counts = {0};
        for (size_t each = 0; each < CASES; each++)
            tally_case(&counts, oracle, wrong[i], each, &wide_amd->cases[each],
                       &wide_amd->seen[each * WAY_COUNT]);
        assert_int_not_equal(counts.cases[MATCH_CONTRADICTED], 0);
    }
}

/* No deviation is wide enough to excuse a wrong word. */
static void each_wrong_observation_is_noticed(void **state)
{
    static const size_t BYTES[] = {offsetof(observation, rip),     offsetof(observation, rflags),
                                   offsetof(observation, rsp),     offsetof(observation, cs),
                                   offsetof(observation, ss),      offsetof(observation, error_code),
                                   offsetof(observation, changed), offsetof(observation, vector)};
    const recording *const all = *state;
    g_autoptr(predictor) oracle = predictor_new(0);
    for (size_t i = 0; i < G_N_ELEMENTS(PLATFORMS) * CASES; i++) {
        const question asked = {oracle, PLATFORMS[i / CASES], &all[i / CASES].cases[i % CASES].way[WAY_EXIT]};
        const effect predicted = predict(&asked);
        observation seen = all[i / CASES].seen[i % CASES * WAY_COUNT];
        ((uint8_t *)&seen)[BYTES[i % G_N_ELEMENTS(BYTES)]] ^= 0x40;
        assert_int_equal(classify_trial(&asked, &predicted, &seen).result, MATCH_CONTRADICTED);
    }
}

/* What one emulator is excused, the other is not, and neither is without its probe. */
static void only_a_probed_deviation_excuses(void **state)
{
    const recording *const bochs = *state;
    platform unprobed = {.which = EMULATOR_BOCHS}, other = unprobed;
    other.deviations = PLATFORMS[1].deviations;
    g_autoptr(predictor) oracle = predictor_new(0);
    tally bare = {0}, mixed = {0};
    for (size_t i = 0; i < CASES; i++) {
        tally_case(&bare, oracle, unprobed, i, &bochs->cases[i], &bochs->seen[i * WAY_COUNT]);
        tally_case(&mixed, oracle, other, i, &bochs->cases[i], &bochs->seen[i * WAY_COUNT]);
    }
    assert_int_equal(bare.cases[MATCH_KNOWN], 0);
    assert_int_not_equal(bare.cases[MATCH_CONTRADICTED], 0);
    assert_int_not_equal(mixed.cases[MATCH_CONTRADICTED], 0);
}

static void expect_text(const node *report, const char *wanted)
{
    g_autofree char *text = text_render(report, false, false);
    assert_non_null(strstr(text, wanted));
}

/* As if Bochs had been mended: it does just what the model says. */
static void a_deviation_that_stops_is_reported(void **state)
{
    const recording *const bochs = *state;
    g_autoptr(predictor) oracle = predictor_new(0);
    tally counts = {0};
    for (size_t i = 0; i < CASES; i++) {
        observation seen[WAY_COUNT];
        for (way each = 0; each < WAY_COUNT; each++) {
            const question asked = {oracle, PLATFORMS[0], &bochs->cases[i].way[each]};
            const effect predicted = predict(&asked);
            seen[each] = expectation_of(asked.tried, &predicted).seen;
        }
        tally_case(&counts, oracle, PLATFORMS[0], i, &bochs->cases[i], seen);
    }
    assert_int_equal(counts.cases[MATCH_AGREED], CASES);
    g_autoptr(node) report = node_new("exitproof");
    tally_record(node_add(report, "emulation"), EMULATOR_BOCHS, &counts);
    expect_text(report, "bochs no longer always loads RF from R11");
}

static void a_contradiction_refutes(void **state G_GNUC_UNUSED)
{
    const campaign plan = {EMULATOR_BIT(EMULATOR_BOCHS), CASES, .omitted = RULE_BIT(RULE_IRET_LIVE_NT)};
    g_autoptr(node) report = node_new("exitproof");
    assert_true(campaign_run(&plan, node_add(report, "emulation"), NULL));
    assert_int_equal(node_verdict(report->first), VERDICT_REFUTED);
    expect_text(report, "observed     #GP(0) in ring 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_model_stands),
        cmocka_unit_test(each_missing_rule_is_noticed),
        cmocka_unit_test(each_odd_segment_is_returned_to),
        cmocka_unit_test(a_wrong_machine_is_noticed),
        cmocka_unit_test(each_wrong_observation_is_noticed),
        cmocka_unit_test(only_a_probed_deviation_excuses),
        cmocka_unit_test(a_deviation_that_stops_is_reported),
        cmocka_unit_test(a_contradiction_refutes),
    };
    return cmocka_run_group_tests(tests, record, forget);
}
