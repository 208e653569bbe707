/* Naming everything that a check took for granted. */
#pragma once

#include "check/segment/target.h"

/* Adds the standing assumptions, the image's, and an <assumption> or <waiver> for each heading in `relied`.
 */
void assumptions_record(node *report, const check_target *target, const GPtrArray *premises);
