/* Whether a callee can have the address of an entered function's local. */
#pragma once

#include "check/segment/segment.h"

/* True if one is in a register that may be an argument, or has been stored. */
bool locals_are_exposed(const segment *seg, const state *now);
