/* The obligations, in plain C, of runs that reached an exit. Where the manual leaves room, a run is not
 * blamed. */
#pragma once

#include "tests/generator/run.h"

/* All that one run can show. */
obligation_set oracle_violations(const setting *given, const observation *seen);
/* Whether twins that took the same path give the user different values. */
bool oracle_leaks(const observation *seen, const observation *twin);
