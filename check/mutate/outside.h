/* The effects that a profile names as outside the obligations. */
#pragma once

#include "check/mutate/effect.h"

/* Stands for an entry's clobbers and undefined registers, which need no section. */
extern const heading OUTSIDE_CLOBBERS;

/* The section that covers the effect wherever it can occur, or NULL. */
const heading *outside_covering(segment *seg, const effect *found);
