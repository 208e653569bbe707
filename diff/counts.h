/* The count of how one emulator's cases came out, be they returns or entries, and its place in the report. */
#pragma once

#include "diff/match.h"
#include "harness/emulator.h"
#include "result/tree/node.h"
#include "spec/x86/rule.h"

enum { TALLY_EXAMPLES = 5, TALLY_TEXT = 512, TALLY_RULES = 8 * sizeof(rule_set) };

/* Starts as zeros. */
typedef struct {
    uint64_t cases[MATCH_COUNT];
    deviation_set probed; /* those that the probe showed, on any of the platforms */
    uint64_t occurred[DEVIATION_LIMIT], absent[DEVIATION_LIMIT];
    uint64_t reached[TALLY_RULES];
    /* A rule is confirmed by a trial that the model predicts with it, and mispredicts without it. */
    rule_set confirmed;
    /* The earliest contradictions, whichever thread found them. */
    struct tally_example {
        uint64_t number;
        platform where;
        char state[TALLY_TEXT], predicted[TALLY_TEXT], observed[TALLY_TEXT];
    } examples[TALLY_EXAMPLES];
    unsigned example_count;
} tally;

/* Counts a trial's deviations and the rules that it reached. Returns those that it might newly confirm. */
rule_set tally_note(tally *counts, match_found found, rule_set reached);
/* Whether a contradiction in this case is early enough to be kept. */
bool tally_wants_example(const tally *counts, uint64_t number);
/* Frees the three texts. */
void tally_keep_example(tally *counts, uint64_t number, platform where, char *state, char *predicted,
                        char *observed);
void tally_merge(tally *total, const tally *part);
uint64_t tally_size(const tally *counts);

/* An agreement takes its counts, then each <deviation>, then each <contradiction>. */
void tally_fill_agreement(node *agreement, emulator which, const tally *counts);
void tally_add_deviation(node *agreement, const char *name, const char *instead, unsigned index,
                         const tally *counts);
void tally_add_contradictions(node *agreement, const tally *counts);
void tally_fill_rule(node *element, const char *name, unsigned index, const tally counts[EMULATOR_COUNT]);
/* Sets an attribute to the names of these emulators. */
void tally_name_emulators(node *element, const char *name, emulator_set which);
