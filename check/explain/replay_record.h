/* The <run> of an example: its last trace suffix as bytes and numbers, for an emulator. diff/run.c reads it.
 */
#pragma once

#include "check/segment/exit_paths.h"
#include "result/tree/node.h"

/* `values` should have been lodged. If no machine can follow them, the example's `no-run` says why. */
/* `watched` is the address of a word to be compared at the end, or NULL. */
void replay_record(node *example, const segment *seg, const exit_state *end, term watched, model *values);
