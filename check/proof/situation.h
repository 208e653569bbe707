/* What a segment's instructions look like to an event that arrives there, apart from the segment's terms. */
#pragma once

#include "check/proof/footprint.h"

enum { NO_SOLE_VECTOR = -1, ANY_ADDRESS = 0, FRAME_BYTES = 256 /* the least that is used of a stack */ };

typedef LIST(stack_top) stack_list;

typedef struct situation {
    uint64_t address;
    interruption state;
    int inside;        /* the vector of NMI, #MC or #DB, if its gate alone leads to this code */
    unsigned raises;   /* of a faulting IRETQ: the vector */
    stack_list stacks; /* that hold something which is yet to be read */
    word_set words;    /* likewise */
    bool reads_below;  /* a word below RSP is yet to be read */
    bool is_on_block;  /* RSP points into the block that holds the frame */
    /* For a replay alone: how to run code that gets here, if that is known. */
    const entry_point *entry;
    advisor advice;
} situation;
typedef LIST(situation) situation_list;

/* Those of the paths on which `given` holds, each once. */
situation_list situations_of(arena *pool, segment *seg, term given);
/* The solver is not asked, so some may be on paths that cannot be taken. Every address but the landmark
 * becomes ANY_ADDRESS. */
situation_list situations_coarse(arena *pool, segment *seg, uint64_t landmark);
/* An empty set of pointers to situations, which compares what they say. */
GHashTable *situation_set_new(arena *pool);

/* The stack that a state runs on, if the user does not choose it. `*is_inherited` tells that it is the one
 * which the event found in use. */
stack_top stack_top_of(segment *seg, const state *now, bool *is_inherited);
/* The stack that a region is, if its base was loaded from a word that has a name. */
stack_top stack_top_loaded(segment *seg, const region *where);
stack_top stack_top_in_tss(const machine_tables *tables, unsigned slot);
bool stack_tops_meet(stack_top a, stack_top b);
bool stack_tops_equal(stack_top a, stack_top b);
bool interruptions_equal(const interruption *a, const interruption *b);
