#include "diff/entry_classify.h"

#include "diff/entry_deviation.h"
#include "diff/entry_expectation.h"

typedef struct {
    const entry_question *asked;
    const entry_effect *predicted;
    const entry_observation *seen;
} evidence;

static bool explained_by(const void *context, deviation_set allowed)
{
    const evidence *const given = context;
    entry_effect deviant = *given->predicted;
    entry_deviations_apply(given->asked, allowed, &deviant);
    const entry_expectation expected = entry_expectation_of(given->asked->tried, &deviant);
    return entry_expectation_met(&expected, given->seen);
}

match_found entry_classify(const entry_question *asked, const entry_effect *predicted,
                           const entry_observation *seen)
{
    const evidence given = {asked, predicted, seen};
    entry_effect deviant = *predicted;
    const deviation_set candidates = entry_deviations_apply(asked, asked->where.entry_deviations, &deviant);
    return match_find(explained_by(&given, 0), candidates, explained_by, &given);
}
