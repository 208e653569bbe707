/* Counterexamples and witnesses of a segment: the state, the features that it needs, and the path that it
 * takes. */
#pragma once

#include "check/obligations/violation.h"
#include "result/tree/node.h"

/* Each adds its element to `parent` if the condition can hold under the segment's facts, and answers whether
 * it can. */
answer counterexample_of_violation(node *parent, const violation *broken);
/* For an obligation of the entry: the values are the interrupted ones, and the path ends at the call or the
 * return. */
answer counterexample_of_entry(node *parent, const violation *broken);
answer witness_of_exit(node *parent, segment *seg, const exit_state *end);
/* Adds a <trace> of one of these paths, on a plain machine. */
void witness_trace(node *parent, segment *seg, const exit_paths *paths);
