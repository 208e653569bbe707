/* Deciding the obligations of an entry's routes. */
#pragma once

#include "check/proof/entry.h"

/* Adds a route_result for each exit that the segments can reach, and says of the entry whether it was
 * finished.
 */
void judge_entry(entry_result *result, const entry_segments *segments, bool in_full);
/* Adds the counterexamples. They are slow to shrink, so this waits until no refinement can discard them.
 * `run` may be NULL. */
void judge_show_refutations(segment *seg);
