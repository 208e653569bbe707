/* Whether the set of frames that leave by SYSRET is the same, wider, narrower or neither. */
#pragma once

#include "review/match.h"

/* Adds <admitted> for the 64-bit SYSCALL, and <entry-admitted> for each other entry that has a fast exit. */
void admitted_compare(node *review, const matching *all, const solver_options *solving);
