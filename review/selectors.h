/* Conditions over what selects a mitigation: the CPU's features, and flags in the kernel's variables. */
#pragma once

#include "check/segment/segment.h"

/* The tags of the truth variables that stand for them, each under its name. */
enum { SELECTOR_FEATURE = 1, SELECTOR_FLAG = 2 };

/* The settings under which some path does a thing, and those under which some path leaves it out. */
typedef struct {
    term runs, skips;
} coverage;

typedef struct projection projection;

/* Gives its results in `store`. The segment owns it. */
projection *projection_new(segment *seg, term_store *store);
/* The settings under which a condition of the segment can hold. */
term projection_of(projection *onto, term condition);
coverage projection_cover(projection *onto, term runs, term skips);

/* "always", "with A && !B" or "on some paths", as far as the settings in `care` go. */
const char *coverage_text(arena *pool, coverage covered, term care);
