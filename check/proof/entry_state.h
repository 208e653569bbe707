/* The state in which the CPU reaches an entry. */
#pragma once

#include "check/segment/segment.h"

/* Also fills in the segment's machine, its user and what the profile says of memory. */
state *entry_state(segment *seg);
