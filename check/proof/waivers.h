/* Which paths the profile lets off an obligation. */
#pragma once

#include "check/proof/goal.h"

/* The paths, among those `taken` to the exit at `address`, that still owe it. Notes on the goal a waiver that
 * lets any off; one that says `unknown` adds a doubt to the search. */
term waivers_apply(goal *claim, const violation_search *search, uint64_t address, term taken,
                   obligation which);
