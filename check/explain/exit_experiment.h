/* The <experiment> of a fault that leaves no trace in the state at the exit. */
#pragma once

#include "check/obligations/violation.h"
#include "result/tree/node.h"

/* Adds it, or `no-experiment` with the reason. Does nothing for a fault of another kind. */
void exit_experiment_record(node *example, obligation which, const violation *broken, model *values);
