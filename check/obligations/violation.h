/* The obligations, as the ways in which each can be broken. */
#pragma once

#include "check/segment/exit_paths.h"

typedef struct {
    term when;
    const char *finding; /* what is wrong, where the rows of a counterexample do not show it; or NULL */
    const char *advice;  /* or NULL */
    const vertex *at;    /* where it goes wrong */
} breach;

/* False if the obligation says nothing of this entry, or the profile does not give what it needs. */
bool breach_applies(trial *run, obligation which);
/* The breaches at one ending that do not fold away. Fast-path is in check/obligations/fast_path.h. The trial
 * owns the array. */
GArray *breaches_of(trial *run, const ending *end, obligation which);
/* When a note of this kind is logged at this address; at any, if that is 0. */
term breach_noted(const trial *run, note which, uint64_t address);
