/* The obligations, as the ways in which each can be broken. */
#pragma once

#include "check/segment/exit_paths.h"

typedef struct {
    term when;
    const char *finding; /* what is wrong, where the rows of a counterexample do not show it; or NULL */
    const char *advice;  /* or NULL */
    const vertex *at;    /* where it goes wrong */
} violation;

/* False if the obligation says nothing of this entry, or the profile does not give what it needs. */
bool violation_applies(segment *seg, obligation which);
/* The violations at one ending that do not fold away. Fast-path is in check/obligations/fast_path.h. The
 * segment owns the array. */
GArray *violations_of(segment *seg, const exit_state *end, obligation which);
/* When a note of this kind is logged at this address; at any, if that is 0. */
term violation_noted(const segment *seg, note which, uint64_t address);
