/* The count of how one emulator's cases came out. */
#pragma once

#include "diff/cases.h"
#include "diff/classify.h"
#include "result/tree/node.h"

enum { TALLY_EXAMPLES = 5 };

/* Starts as zeros. */
typedef struct {
    uint64_t cases[MATCH_COUNT];
    uint64_t occurred[DEVIATION_LIMIT], absent[DEVIATION_LIMIT];
    uint64_t reached[RULE_COUNT];
    /* A rule is confirmed by a trial that the model predicts with it, and mispredicts without it. */
    rule_set confirmed;
    /* The earliest contradictions, whichever thread found them. */
    struct tally_example {
        uint64_t number;
        platform where;
        trial tried;
        observation seen, expected;
    } examples[TALLY_EXAMPLES];
    unsigned example_count;
} tally;

void tally_case(tally *counts, predictor *oracle, platform where, uint64_t number, const replay_case *both,
                const observation *seen);
void tally_merge(tally *total, const tally *part);
uint64_t tally_size(const tally *counts);

/* Adds an <agreement>. */
node *tally_record(node *emulation, emulator which, const tally *counts);
/* Adds a <rule> for each rule of the model. */
void tally_record_rules(node *emulation, const tally counts[EMULATOR_COUNT]);
/* Sets an attribute to the names of these emulators. */
void tally_name_emulators(node *element, const char *name, emulator_set which);
