#include "diff/probe.h"

#include "diff/classify.h"
#include "diff/entry_classify.h"
#include "diff/entry_generate.h"
#include "diff/generate.h"

/* Enough to meet the rarest deviation several times. No campaign uses the stream. */
enum { PROBE_CASES = 3000, PROBE_SEED = 0 };
#define PROBE_STREAM UINT32_MAX

static void *with_room(const void *given, size_t count, size_t size)
{
    void *all = g_malloc_n(count + PROBE_CASES, size);
    return count ? memcpy(all, given, count * size) : all;
}

static deviation_set shown_by_cases(platform where, const replay_case *cases, const observation *seen)
{
    g_autoptr(predictor) oracle = predictor_new(0);
    deviation_set occurred = 0, absent = 0;
    where.deviations = ~(deviation_set)0;
    for (size_t i = 0; i < (size_t)PROBE_CASES * WAY_COUNT; i++) {
        const question asked = {oracle, where, &cases[i / WAY_COUNT].way[i % WAY_COUNT]};
        const effect predicted = predict(&asked);
        const classification found = classify_trial(&asked, &predicted, &seen[i]);
        occurred |= found.occurred;
        absent |= found.absent;
    }
    return occurred & ~absent;
}

observation *probe_with_cases(platform *where, const replay_case *cases, size_t count,
                              unsigned timeout_seconds, GError **error)
{
    g_autofree replay_case *all = with_room(cases, count, sizeof *cases);
    generate_cases(PROBE_SEED, PROBE_STREAM, *where, all + count, PROBE_CASES);
    observation *seen = cases_run(*where, all, count + PROBE_CASES, timeout_seconds, error);
    if (seen)
        where->deviations = shown_by_cases(*where, all + count, seen + count * WAY_COUNT);
    return seen;
}

static deviation_set shown_by_entries(platform where, const entry_trial *trials,
                                      const entry_observation *seen)
{
    g_autoptr(entry_predictor) oracle = entry_predictor_new(0);
    deviation_set occurred = 0, absent = 0;
    where.entry_deviations = ~(deviation_set)0;
    for (size_t i = 0; i < PROBE_CASES; i++) {
        const entry_question asked = {oracle, where, &trials[i]};
        const entry_effect predicted = entry_predict(&asked, 0);
        const match_found found = entry_classify(&asked, &predicted, &seen[i]);
        occurred |= found.occurred;
        absent |= found.absent;
    }
    return occurred & ~absent;
}

entry_observation *probe_with_entries(platform *where, const entry_trial *trials, size_t count,
                                      unsigned timeout_seconds, GError **error)
{
    g_autofree entry_trial *all = with_room(trials, count, sizeof *trials);
    generate_entries(PROBE_SEED, PROBE_STREAM, *where, all + count, PROBE_CASES);
    entry_observation *seen = entries_run(*where, all, count + PROBE_CASES, timeout_seconds, error);
    if (seen)
        where->entry_deviations = shown_by_entries(*where, all + count, seen + count);
    return seen;
}
