/* Whether a value that the user gets depends on the kernel's. */
#pragma once

#include "check/segment/segment.h"

/* When it does. With `by_choice`, kernel data that only chooses among harmless values counts too, unless a
 * summarised callee supplied one of them: which call came last is no secret. */
term leak_of(segment *seg, term value, bool by_choice);
