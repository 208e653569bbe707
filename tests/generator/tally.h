/* Counts over all experiments, and whether they show that the comparison had something to compare. */
#pragma once

#include "tests/generator/finding.h"

typedef struct {
    unsigned programs, right, proved, refuted, unknown;
    unsigned confirmed; /* of the refuted */
    unsigned findings[FINDING_KINDS];
    uint64_t reached[EXIT_KINDS + 1];
    struct {
        unsigned proved; /* and reached by a run */
        unsigned refuted, violated, confirmed;
    } exits[EXIT_OBLIGATION_COUNT];
} tally;

void tally_add(tally *all, const program *kernel, const experiment *done);
void tally_print(const tally *all);
/* Prints why, if it is. */
bool tally_is_vacuous(const tally *all);
