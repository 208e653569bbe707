#include "diff/match.h"

/* Subsets are tried, not only the whole, so that an emulator that mends one fault is not contradicted. */
static deviation_set smallest_explanation(deviation_set candidates, explainer explains, const void *context)
{
    deviation_set best = 0;
    for (deviation_set subset = candidates; subset; subset = (subset - 1) & candidates)
        if ((!best || __builtin_popcount(subset) < __builtin_popcount(best)) && explains(context, subset))
            best = subset;
    return best;
}

match_found match_find(bool agrees, deviation_set candidates, explainer explains, const void *context)
{
    match_found found = {.result = MATCH_AGREED};
    if (!agrees) {
        found.occurred = smallest_explanation(candidates, explains, context);
        found.result = found.occurred ? MATCH_KNOWN : MATCH_CONTRADICTED;
    }
    if (found.result == MATCH_CONTRADICTED || candidates == found.occurred || explains(context, candidates))
        return found;
    for (unsigned i = 0; i < DEVIATION_LIMIT; i++)
        if (candidates & DEVIATION_BIT(i) && !explains(context, found.occurred | DEVIATION_BIT(i)))
            found.absent |= DEVIATION_BIT(i);
    return found;
}
