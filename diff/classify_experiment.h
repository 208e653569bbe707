/* What an emulator's run of an experiment shows. */
#pragma once

#include "diff/classify_example.h"
#include "diff/experiment.h"

example_class classify_experiment(arena *pool, const experiment *given, const experiment_result *ran);
