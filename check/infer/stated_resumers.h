/* Matching the run-to-user functions that a profile names with the entries whose frames they restore. */
#pragma once

#include "check/segment/target.h"

/* An entry that matches one need not reach an exit itself, and its paths end where that function begins. */
void stated_resumers_match(check_target *target, check_worker *worker);
/* A caller whose own code belies the state that the function is taken to begin in; or 0. */
uint64_t resumer_meddler(const check_target *target, check_worker *worker, uint64_t callee,
                         bool has_interrupts_off);
