#include "diff/classify.h"

typedef struct {
    const question *asked;
    const effect *predicted;
    const observation *seen;
} evidence;

static bool explained_by(const void *context, deviation_set allowed)
{
    const evidence *const given = context;
    effect deviant = *given->predicted;
    deviations_apply(given->asked, allowed, &deviant);
    const expectation expected = expectation_of(given->asked->tried, &deviant);
    return expectation_met(&expected, given->seen);
}

classification classify_trial(const question *asked, const effect *predicted, const observation *seen)
{
    const evidence given = {asked, predicted, seen};
    effect deviant = *predicted;
    const deviation_set candidates = deviations_apply(asked, asked->where.deviations, &deviant);
    const expectation expected = expectation_of(asked->tried, predicted);
    const match_found found = match_find(expectation_met(&expected, seen), candidates, explained_by, &given);
    return (classification){found.result, found.occurred, found.absent, expected};
}

char *classification_text(const classification *judged, const trial *tried, const observation *seen)
{
    g_autofree char *state = trial_text(tried);
    g_autofree char *predicted = observation_text(&judged->expected.seen);
    g_autofree char *observed = observation_text(seen);
    return g_strdup_printf("%s: predicted %s; observed %s", state, predicted, observed);
}
