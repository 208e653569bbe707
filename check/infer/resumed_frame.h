/* Guessing which entry's frame a function restores, and how it finds it. */
#pragma once

#include "check/segment/segment.h"

typedef struct {
    unsigned entry; /* its index */
    frame_layout layout;
} saved_frame;
typedef LIST(saved_frame) saved_frame_list;

/* The frames that the entries save whole and that can be found from one address, and those of fast entries
 * that lie in a block. */
saved_frame_list saved_frames_of(check_target *target, check_worker *worker);
/* Runs the function, and the callees in `inner`. NULL unless its exits restore most of a whole frame, and no
 * fast one restores a partial frame. */
const saved_frame *resumed_frame_guess(const check_target *target, check_worker *worker, uint64_t function,
                                       address_list inner, saved_frame_list frames, resumption *taken);

/* A frame as one of a function's exits loads it, whether or not an entry saves it so. */
typedef struct {
    resumption taken;
    exit_instruction instruction;
    field_set fixed; /* of RFLAGS and RSP, those that it sets to a constant */
    uint64_t constants[FIELD_COUNT];
} restored_frame;

/* That of the exit which loads the most. False if none loads enough from one place. */
bool restored_frame_guess(const check_target *target, check_worker *worker, uint64_t function,
                          restored_frame *best);
