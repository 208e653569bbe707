/* A path of the code that an event interrupts. The proof keeps only that code's situations, so it is run
 * again. */
#pragma once

#include "check/explain/walk.h"
#include "check/proof/situation.h"

typedef struct {
    segment *seg;
    model *values;
    const event *moment;
    const walk *taken;
    unsigned index; /* of the stride before which the event comes */
} interrupted_walk;
typedef LIST(interrupted_walk) interrupted_walk_list;

/* A few that meet the situation, on the machine that `values` give `arriving`. With `goes_on`, each leads on
 * to an exit. The arena owns them. */
interrupted_walk_list interrupted_walks(arena *pool, const situation *at, bool goes_on,
                                        const segment *arriving, model *values);
