/* The state in which the CPU reaches an entry. */
#pragma once

#include "check/segment/segment.h"

/* Also fills in the trial's machine, its user and what the profile says of memory. */
state *arrival_state(trial *run);
