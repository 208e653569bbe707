#include "diff/tally.h"

#include "diff/generate.h"
#include "diff/probe.h"

static bool needs_rule(const question *asked, const observation *seen, rule which)
{
    const effect lacking = predict_without(asked, which);
    return classify_trial(asked, &lacking, seen).result == MATCH_CONTRADICTED;
}

static match tally_trial(tally *counts, uint64_t number, const question *asked, const observation *seen)
{
    const effect predicted = predict(asked);
    const classification judged = classify_trial(asked, &predicted, seen);
    const match_found found = {judged.result, judged.occurred, judged.absent};
    for (rule_set left = tally_note(counts, found, predicted.rules); left; left &= left - 1) {
        const rule which = (rule)__builtin_ctzll(left);
        counts->confirmed |= needs_rule(asked, seen, which) ? RULE_BIT(which) : 0;
    }
    if (judged.result == MATCH_CONTRADICTED && tally_wants_example(counts, number))
        tally_keep_example(counts, number, asked->where, trial_text(asked->tried),
                           observation_text(&judged.expected.seen), observation_text(seen));
    return judged.result;
}

void tally_case(tally *counts, predictor *oracle, platform where, uint64_t number, const replay_case *both,
                const observation *seen)
{
    match worst = MATCH_AGREED;
    for (way each = 0; each < WAY_COUNT; each++) {
        const match result =
            tally_trial(counts, number, &(question){oracle, where, &both->way[each]}, &seen[each]);
        worst = MAX(worst, result);
    }
    counts->cases[worst]++;
    counts->probed |= where.deviations;
}

void tally_batch(const campaign *plan, const case_batch *batch, tally *counts, GError **error)
{
    g_autofree replay_case *cases = g_new(replay_case, batch->count);
    generate_cases(plan->seed, batch->stream, batch->where, cases, batch->count);
    platform where = batch->where;
    g_autofree observation *seen =
        probe_with_cases(&where, cases, batch->count, plan->timeout_seconds, error);
    g_autoptr(predictor) oracle = predictor_new(plan->omitted);
    for (size_t i = 0; seen && i < batch->count; i++)
        tally_case(counts, oracle, where, batch->first_number + i, &cases[i], &seen[i * WAY_COUNT]);
}

node *tally_record(node *emulation, emulator which, const tally *counts)
{
    node *const agreement = node_add(emulation, "agreement");
    tally_fill_agreement(agreement, which, counts);
    for (unsigned i = 0; i < DEVIATION_COUNT; i++)
        if (counts->probed & DEVIATION_BIT(i))
            tally_add_deviation(agreement, DEVIATIONS[i].name, DEVIATIONS[i].instead, i, counts);
    tally_add_contradictions(agreement, counts);
    return agreement;
}
