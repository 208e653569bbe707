/* What would mend an exit that differs from its reference. */
#pragma once

#include "check/segment/exit_paths.h"

/* The segment owns the text. */
const char *advice_for(segment *seg, const exit_state *end, term broken);
