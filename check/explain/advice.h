/* What would mend an exit that differs from its reference. */
#pragma once

#include "check/segment/exit_paths.h"
#include "result/tree/node.h"

/* Adds the <advice> to a counterexample, and each test that would rule it out. */
void advice_record(node *example, segment *seg, const exit_state *end, term broken);
