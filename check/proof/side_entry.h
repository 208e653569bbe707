/* Side doors: ways into an exit's tail from code that no entry's paths ran. */
#pragma once

#include "check/proof/epilogue.h"
#include "check/segment/target.h"

typedef struct {
    uint64_t from;
    tail_step into;
    const waiver *excused; /* or NULL */
} door;

/* `tails` holds tail_steps; `explored` holds addresses. The plan owns the array. */
GArray *doors_find(const plan *course, code *text, const GArray *tails, GHashTable *explored);
