/* Inside the executor: keeping the origin of an address through arithmetic that folds it into a mere number.
 * The instruction is run a second time, as if the image were loaded elsewhere; see taint_pair. */
#pragma once

#include "exec/memory/state.h"

/* What one run of an instruction exchanged with the bus. More than this is a copy, which disguises nothing.
 */
enum { TRANSCRIPT_LIMIT = 8 };
typedef struct {
    term given[TRANSCRIPT_LIMIT]; /* loaded and arbitrary values, in order */
    unsigned given_count, store_count;
    term address, stored; /* of the last store */
} transcript;

term transcript_give(transcript *run, term value);
/* Pairs each general register that has lost an address's origin. Returns the like for the stored value, or
 * NULL. */
term disguise_reveal(address_space *space, const instruction *decoded, const term *before,
                     const transcript *run, term *after);
