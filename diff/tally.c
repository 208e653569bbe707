#include "diff/tally.h"

#include "spec/text/rule_name.h"

/* A rule that this many trials of one tally have reached without confirming it is not tried further. */
enum { CONFIRMATION_ATTEMPTS = 300 };

static void keep_example(tally *counts, const struct tally_example *example)
{
    unsigned at = counts->example_count;
    for (; at > 0 && counts->examples[at - 1].number > example->number; at--)
        if (at < TALLY_EXAMPLES)
            counts->examples[at] = counts->examples[at - 1];
    if (at < TALLY_EXAMPLES)
        counts->examples[at] = *example;
    counts->example_count = MIN(counts->example_count + 1, TALLY_EXAMPLES);
}

static bool needs_rule(const question *asked, const observation *seen, rule which)
{
    const effect lacking = predict_without(asked, which);
    return classify_trial(asked, &lacking, seen).result == MATCH_CONTRADICTED;
}

static match tally_trial(tally *counts, uint64_t number, const question *asked, const observation *seen)
{
    const effect predicted = predict(asked);
    const classification judged = classify_trial(asked, &predicted, seen);
    for (unsigned i = 0; (judged.occurred | judged.absent) >> i; i++) {
        counts->occurred[i] += judged.occurred >> i & 1;
        counts->absent[i] += judged.absent >> i & 1;
    }
    for (rule_set left = predicted.rules; left; left &= left - 1) {
        const rule which = (rule)__builtin_ctzll(left);
        if (++counts->reached[which] <= CONFIRMATION_ATTEMPTS && judged.result == MATCH_AGREED &&
            !(counts->confirmed & RULE_BIT(which)) && needs_rule(asked, seen, which))
            counts->confirmed |= RULE_BIT(which);
    }
    if (judged.result == MATCH_CONTRADICTED)
        keep_example(counts, &(struct tally_example){number, asked->where, *asked->tried, *seen,
                                                     judged.expected.seen});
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
}

static void add_each(uint64_t *total, const uint64_t *part, size_t count)
{
    for (size_t i = 0; i < count; i++)
        total[i] += part[i];
}

void tally_merge(tally *total, const tally *part)
{
    add_each(total->cases, part->cases, MATCH_COUNT);
    add_each(total->occurred, part->occurred, DEVIATION_LIMIT);
    add_each(total->absent, part->absent, DEVIATION_LIMIT);
    add_each(total->reached, part->reached, RULE_COUNT);
    total->confirmed |= part->confirmed;
    for (unsigned i = 0; i < part->example_count; i++)
        keep_example(total, &part->examples[i]);
}

uint64_t tally_size(const tally *counts)
{
    return counts->cases[MATCH_AGREED] + counts->cases[MATCH_KNOWN] + counts->cases[MATCH_CONTRADICTED];
}

static void record_example(node *agreement, const struct tally_example *example)
{
    g_autofree char *state = trial_text(&example->tried);
    g_autofree char *predicted = observation_text(&example->expected);
    g_autofree char *observed = observation_text(&example->seen);
    node *const contradiction = node_add_text(agreement, "contradiction", "%s", state);
    node_set_count(contradiction, "case", example->number);
    node_set(contradiction, "vendor", example->where.amd ? "amd" : "intel");
    node_set_count(contradiction, "va-bits", example->where.la57 ? 57 : 48);
    node_set(contradiction, "predicted", predicted);
    node_set(contradiction, "observed", observed);
}

node *tally_record(node *emulation, emulator which, const tally *counts)
{
    node *const agreement = node_add(emulation, "agreement");
    node_set(agreement, "emulator", emulator_name(which));
    node_set_count(agreement, "cases", tally_size(counts));
    node_set_count(agreement, "agreed", counts->cases[MATCH_AGREED]);
    node_set_count(agreement, "known", counts->cases[MATCH_KNOWN]);
    node_set_count(agreement, "contradicted", counts->cases[MATCH_CONTRADICTED]);
    for (unsigned i = 0; i < DEVIATION_COUNT; i++) {
        if (DEVIATIONS[i].which != which)
            continue;
        node *const known = node_add_text(agreement, "deviation", "%s", DEVIATIONS[i].instead);
        node_set(known, "name", DEVIATIONS[i].name);
        node_set_count(known, "occurred", counts->occurred[i]);
        node_set_count(known, "absent", counts->absent[i]);
    }
    for (unsigned i = 0; i < counts->example_count; i++)
        record_example(agreement, &counts->examples[i]);
    return agreement;
}

void tally_name_emulators(node *element, const char *name, emulator_set which)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (emulator each = 0; each < EMULATOR_COUNT; each++)
        if (which & EMULATOR_BIT(each))
            g_string_append_printf(names, "%s%s", names->len ? " " : "", emulator_name(each));
    node_set(element, name, names->str);
}

void tally_record_rules(node *emulation, const tally counts[EMULATOR_COUNT])
{
    for (rule which = 0; which < RULE_COUNT; which++) {
        uint64_t reached = 0;
        emulator_set confirming = 0;
        for (emulator each = 0; each < EMULATOR_COUNT; each++) {
            reached += counts[each].reached[which];
            confirming |= counts[each].confirmed & RULE_BIT(which) ? EMULATOR_BIT(each) : 0;
        }
        node *const element = node_add(emulation, "rule");
        node_set(element, "name", rule_name(which));
        node_set_count(element, "reached", reached);
        tally_name_emulators(element, "confirmed-by", confirming);
    }
}
