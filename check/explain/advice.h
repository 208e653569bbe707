/* What would mend an exit that differs from its reference. */
#pragma once

#include "check/segment/exit_paths.h"

/* The trial owns the text. */
const char *advice_for(trial *run, const ending *end, term broken);
