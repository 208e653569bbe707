/* Testing the check: faults are planted in the entries and exits, and each must be caught or explained. */
#pragma once

#include "check/segment/target.h"
#include "result/tree/node.h"

/* Adds <mutation> to the image's element, which is unknown if a mutant is unexplained or there is none. */
bool mutation_run(const check_target *target, node *report, GError **error);
