/* Counterexamples and witnesses of a trial: the state, the features that it needs, and the path that it
 * takes. */
#pragma once

#include "check/obligations/violation.h"

/* Each adds its element to `parent` if the condition can hold under the trial's facts, and answers whether it
 * can. */
answer evidence_of_breach(node *parent, trial *run, const ending *end, const breach *broken);
answer evidence_of_reaching(node *parent, trial *run, const ending *end);
