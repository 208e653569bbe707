/* One program, checked and run. */
#pragma once

#include "tests/generator/run.h"

typedef struct {
    report said;
    unsigned reached[EXIT_KINDS + 1]; /* runs; the last got lost */
    obligation_set violated[EXIT_KINDS];
    observation example[EXIT_KINDS][EXIT_OBLIGATION_COUNT];
} experiment;

experiment *experiment_new(const test_setup *setup, const program *kernel, uint32_t seed);
/* Called proved, and violated by a run. */
obligation_set experiment_contradicted(const experiment *done, exit_kind kind);
/* A run violates an obligation that was refuted. */
bool experiment_confirms(const experiment *done);
