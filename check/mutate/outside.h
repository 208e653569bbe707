/* The effects that a profile names as outside the obligations. */
#pragma once

#include "check/mutate/effect.h"

/* The section that covers the effect wherever it can occur, or else the built-in class that does, or NULL. */
const heading *outside_covering(segment *seg, const effect *found);
