#include "diff/counts.h"

/* A rule that this many trials of one tally have reached without confirming it is not tried further. */
enum { CONFIRMATION_ATTEMPTS = 300 };

G_STATIC_ASSERT((int)RULE_COUNT <= TALLY_RULES && (int)DELIVERY_RULE_COUNT <= TALLY_RULES);

rule_set tally_note(tally *counts, match_found found, rule_set reached)
{
    for (deviation_set left = found.occurred | found.absent; left; left &= left - 1) {
        const int index = __builtin_ctz(left);
        counts->occurred[index] += found.occurred >> index & 1;
        counts->absent[index] += found.absent >> index & 1;
    }
    rule_set open = 0;
    for (rule_set left = reached; left; left &= left - 1) {
        const int index = __builtin_ctzll(left);
        open |= ++counts->reached[index] <= CONFIRMATION_ATTEMPTS ? RULE_BIT(index) : 0;
    }
    return found.result == MATCH_AGREED ? open & ~counts->confirmed : 0;
}

bool tally_wants_example(const tally *counts, uint64_t number)
{
    return counts->example_count < TALLY_EXAMPLES || number < counts->examples[TALLY_EXAMPLES - 1].number;
}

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

static void take_text(char into[TALLY_TEXT], char *text)
{
    g_strlcpy(into, text, TALLY_TEXT);
    g_free(text);
}

void tally_keep_example(tally *counts, uint64_t number, platform where, char *state, char *predicted,
                        char *observed)
{
    struct tally_example example = {.number = number, .where = where};
    take_text(example.state, state);
    take_text(example.predicted, predicted);
    take_text(example.observed, observed);
    keep_example(counts, &example);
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
    add_each(total->reached, part->reached, TALLY_RULES);
    total->probed |= part->probed;
    total->confirmed |= part->confirmed;
    for (unsigned i = 0; i < part->example_count; i++)
        keep_example(total, &part->examples[i]);
}

uint64_t tally_size(const tally *counts)
{
    return counts->cases[MATCH_AGREED] + counts->cases[MATCH_KNOWN] + counts->cases[MATCH_CONTRADICTED];
}

void tally_fill_agreement(node *agreement, emulator which, const tally *counts)
{
    node_set(agreement, "emulator", emulator_name(which));
    node_set_count(agreement, "cases", tally_size(counts));
    node_set_count(agreement, "agreed", counts->cases[MATCH_AGREED]);
    node_set_count(agreement, "known", counts->cases[MATCH_KNOWN]);
    node_set_count(agreement, "contradicted", counts->cases[MATCH_CONTRADICTED]);
}

void tally_add_deviation(node *agreement, const char *name, const char *instead, unsigned index,
                         const tally *counts)
{
    node *const known = node_add_text(agreement, "deviation", "%s", instead);
    node_set(known, "name", name);
    node_set_count(known, "occurred", counts->occurred[index]);
    node_set_count(known, "absent", counts->absent[index]);
}

void tally_add_contradictions(node *agreement, const tally *counts)
{
    for (unsigned i = 0; i < counts->example_count; i++) {
        const struct tally_example *const example = &counts->examples[i];
        node *const contradiction = node_add_text(agreement, "contradiction", "%s", example->state);
        node_set_count(contradiction, "case", example->number);
        node_set(contradiction, "vendor", example->where.amd ? "amd" : "intel");
        node_set_count(contradiction, "va-bits", example->where.la57 ? 57 : 48);
        node_set(contradiction, "predicted", example->predicted);
        node_set(contradiction, "observed", example->observed);
    }
}

void tally_name_emulators(node *element, const char *name, emulator_set which)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (emulator each = 0; each < EMULATOR_COUNT; each++)
        if (which & EMULATOR_BIT(each))
            g_string_append_printf(names, "%s%s", names->len ? " " : "", emulator_name(each));
    node_set(element, name, names->str);
}

void tally_fill_rule(node *element, const char *name, unsigned index, const tally counts[EMULATOR_COUNT])
{
    uint64_t reached = 0;
    emulator_set confirming = 0;
    for (emulator each = 0; each < EMULATOR_COUNT; each++) {
        reached += counts[each].reached[index];
        confirming |= counts[each].confirmed & RULE_BIT(index) ? EMULATOR_BIT(each) : 0;
    }
    node_set(element, "name", name);
    node_set_count(element, "reached", reached);
    tally_name_emulators(element, "confirmed-by", confirming);
}
