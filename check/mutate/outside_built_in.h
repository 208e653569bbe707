/* The effects that no obligation speaks of in any kernel, and which therefore need no section. */
#pragma once

#include "check/mutate/effect.h"

enum { OUTSIDE_BUILT_IN_COUNT = 13 };
extern const heading OUTSIDE_BUILT_IN[OUTSIDE_BUILT_IN_COUNT];

/* The class that covers the effect wherever it can occur, or NULL. */
const heading *outside_built_in(segment *seg, const effect *found);
/* The class of what only an event inside entry or exit code can tell. */
const heading *outside_of_events(void);
/* That of an instruction which an entry runs only between its first handler's start and a summarised call. */
const heading *outside_of_handler_code(void);
