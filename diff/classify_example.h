/* What an emulator's run of a counterexample or witness shows. */
#pragma once

#include "diff/example.h"
#include "diff/predict.h"

typedef enum { REPLAY_CONFIRMED, REPLAY_CANNOT_SHOW, REPLAY_CONTRADICTED, REPLAY_RESULT_COUNT } replay_result;

typedef struct {
    replay_result result;
    const char *note; /* or NULL */
} example_class;

/* `seen` holds the observations of the example's cases, and `ran` the result of its run if it has one. */
example_class classify_example(arena *pool, predictor *oracle, platform where, const example *given,
                               const observation *seen, const run_result *ran);
