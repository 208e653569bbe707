/* What is wrong with the result of an experiment, and the smallest program that shows it. */
#pragma once

#include "tests/generator/experiment.h"

typedef enum {
    FINDING_NONE,
    FINDING_FALSE_PROOF,
    FINDING_BAD_ORACLE, /* a run blames a program that is right by construction */
    FINDING_CRASH,
    FINDING_FALSE_ALARM, /* a program that is right by construction is refuted */
    FINDING_UNCONFIRMED, /* one with a fault, which may be harmless, is refuted and no run confirms it */
    FINDING_TIME_OUT,
    FINDING_KINDS
} finding;

finding finding_of(const program *kernel, const experiment *done);
/* One line, with each obligation and exit concerned. */
void finding_print(uint32_t seed, const program *kernel, const experiment *done);
/* The state of a run that shows it, if there is one. */
void finding_print_run(const program *kernel, const experiment *done);
/* The program without the pieces that the finding does not need. */
program *finding_shrink(const test_setup *setup, uint32_t seed, const program *kernel,
                        const experiment *done);
