/* A frame as a function's exits load it, whether or not an entry saves it so. `init` drafts it. */
#pragma once

#include "check/segment/segment.h"

typedef struct {
    resumption taken;
    exit_instruction instruction; /* of the exit that loads the most */
    exit_instruction edited;      /* of the one that gives the user something else in these fields: */
    field_set fixed, copied;      /* a constant; or another field */
    uint64_t constants[FIELD_COUNT];
    field originals[FIELD_COUNT];
    field_set handed_on; /* the registers that it begins with and gives to the user */
    bool loads_gs;       /* the user's GS base comes from memory */
} restored_frame;

/* Of all the exits that are reached from `start`. False unless this one is, and loads enough from one place.
 */
bool restored_frame_guess(const check_target *target, check_worker *worker, uint64_t start, uint64_t exit,
                          restored_frame *best);
