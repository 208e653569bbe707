/* The <run> of an example: its last trace suffix as bytes and numbers, for an emulator. diff/run.c reads it.
 */
#pragma once

#include "check/segment/exit_paths.h"
#include "result/tree/node.h"

/* `values` should have been lodged. If no machine can follow them, the example's `no-run` says why. */
void replay_record(node *example, const segment *seg, const exit_state *end, model *values);
