#include "diff/classify.h"

typedef struct {
    const question *asked;
    const effect *predicted;
    const observation *seen;
} evidence;

static bool explained_by(const evidence *given, deviation_set allowed)
{
    effect deviant = *given->predicted;
    deviations_apply(given->asked, allowed, &deviant);
    const expectation expected = expectation_of(given->asked->tried, &deviant);
    return expectation_met(&expected, given->seen);
}

/* Subsets are tried, not only the whole, so that an emulator that mends one fault is not contradicted. */
static deviation_set smallest_explanation(const evidence *given, deviation_set candidates)
{
    deviation_set best = 0;
    for (deviation_set subset = candidates; subset; subset = (subset - 1) & candidates)
        if ((!best || __builtin_popcount(subset) < __builtin_popcount(best)) && explained_by(given, subset))
            best = subset;
    return best;
}

classification classify_trial(const question *asked, const effect *predicted, const observation *seen)
{
    const evidence given = {asked, predicted, seen};
    effect deviant = *predicted;
    const deviation_set candidates = deviations_apply(asked, ~(deviation_set)0, &deviant);
    classification judged = {.result = MATCH_AGREED, .expected = expectation_of(asked->tried, predicted)};
    if (!expectation_met(&judged.expected, seen)) {
        judged.occurred = smallest_explanation(&given, candidates);
        judged.result = judged.occurred ? MATCH_KNOWN : MATCH_CONTRADICTED;
    }
    if (judged.result == MATCH_CONTRADICTED || candidates == judged.occurred ||
        explained_by(&given, candidates))
        return judged;
    for (unsigned i = 0; i < DEVIATION_COUNT; i++)
        if (candidates & DEVIATION_BIT(i) && !explained_by(&given, judged.occurred | DEVIATION_BIT(i)))
            judged.absent |= DEVIATION_BIT(i);
    return judged;
}

char *classification_text(const classification *judged, const trial *tried, const observation *seen)
{
    g_autofree char *state = trial_text(tried);
    g_autofree char *predicted = observation_text(&judged->expected.seen);
    g_autofree char *observed = observation_text(seen);
    return g_strdup_printf("%s: predicted %s; observed %s", state, predicted, observed);
}
