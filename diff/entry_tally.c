#include "diff/entry_tally.h"

#include "diff/entry_classify.h"
#include "diff/entry_deviation.h"
#include "diff/entry_expectation.h"
#include "diff/entry_generate.h"
#include "diff/probe.h"

static bool needs_rule(const entry_question *asked, const entry_observation *seen, rule_set which)
{
    const entry_effect lacking = entry_predict(asked, which);
    return entry_classify(asked, &lacking, seen).result == MATCH_CONTRADICTED;
}

match entry_tally_case(tally *counts, uint64_t number, const entry_question *asked,
                       const entry_observation *seen)
{
    const entry_effect predicted = entry_predict(asked, 0);
    const match_found found = entry_classify(asked, &predicted, seen);
    for (rule_set left = tally_note(counts, found, predicted.rules); left; left &= left - 1) {
        const rule_set which = RULE_BIT(__builtin_ctzll(left));
        counts->confirmed |= needs_rule(asked, seen, which) ? which : 0;
    }
    if (found.result == MATCH_CONTRADICTED && tally_wants_example(counts, number)) {
        const entry_expectation expected = entry_expectation_of(asked->tried, &predicted);
        tally_keep_example(counts, number, asked->where, entry_trial_text(asked->tried),
                           entry_observation_text(&expected.seen), entry_observation_text(seen));
    }
    counts->cases[found.result]++;
    counts->probed |= asked->where.entry_deviations;
    return found.result;
}

void entry_tally_batch(const campaign *plan, const case_batch *batch, tally *counts, GError **error)
{
    g_autofree entry_trial *trials = g_new(entry_trial, batch->count);
    generate_entries(plan->seed, batch->stream, batch->where, trials, batch->count);
    platform where = batch->where;
    g_autofree entry_observation *seen =
        probe_with_entries(&where, trials, batch->count, plan->timeout_seconds, error);
    g_autoptr(entry_predictor) oracle = entry_predictor_new(plan->omitted_entry_rules);
    for (size_t i = 0; seen && i < batch->count; i++)
        entry_tally_case(counts, batch->first_number + i, &(entry_question){oracle, where, &trials[i]},
                         &seen[i]);
}

node *entry_tally_record(node *emulation, emulator which, const tally *counts)
{
    node *const agreement = node_add(emulation, "entry-agreement");
    tally_fill_agreement(agreement, which, counts);
    for (unsigned i = 0; i < ENTRY_DEVIATION_COUNT; i++)
        if (counts->probed & DEVIATION_BIT(i))
            tally_add_deviation(agreement, ENTRY_DEVIATIONS[i].name, ENTRY_DEVIATIONS[i].instead, i, counts);
    tally_add_contradictions(agreement, counts);
    return agreement;
}
