/* Conditions over what selects a mitigation: the CPU's features, and flags in the kernel's variables. */
#pragma once

#include "check/segment/segment.h"

/* The tags of the truth variables that stand for them, each under its name. */
enum { SELECTOR_FEATURE = 1, SELECTOR_FLAG = 2, SELECTOR_EXIT = 4 };

/* The settings under which some path does a thing, and those under which some path leaves it out. */
typedef struct {
    term runs, skips;
} coverage;

/* The tests that a path must pass and that no selector stands for, such as those of per-CPU data or of an
 * MSR. They are counted by their outcome on zero and by the bit of a byte that turns them, the last being
 * none. */
typedef struct {
    unsigned count[2][9];
} hurdles;

typedef struct projection projection;

/* Gives its results in `store`. The segment owns it. */
projection *projection_new(segment *seg, term_store *store);
/* The settings under which a condition of the segment can hold. */
term projection_of(projection *onto, term condition);
coverage projection_cover(projection *onto, term runs, term skips);
/* The selector that holds on the paths to a fast exit. */
term projection_fast_exit(const projection *onto);
/* Those on the way to `runs` that `ends` can do without. */
hurdles projection_hurdles(const projection *onto, term runs, term ends);
bool hurdles_are_among(const hurdles *some, const hurdles *all);

/* "always", "with A && !B" or "on some paths", as far as the settings in `care` go. */
const char *coverage_text(arena *pool, coverage covered, term care);
