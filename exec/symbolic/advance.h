/* Inside the executor: one instruction on one state. */
#pragma once

#include "exec/symbolic/executor.h"

/* Runs `run->at`, with the monitor and the log. The result means nothing if the path is then over. */
step_result advance(executor *run, state *now);
