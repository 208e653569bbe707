/* The epilogue of an exit: the instructions between the last summarised call and the exit. */
#pragma once

#include "check/segment/segment.h"

typedef struct {
    uint64_t address;
    uint64_t exit;
    bool decided; /* code that joins here has skipped part of the exit decision, or there is none to skip */
} epilogue_step;
typedef LIST(epilogue_step) epilogue_list;

/* Appends the epilogue of the paths that come to `end`, on their way to the exit at `exit`. If they end at a
 * cut point, `onward` has the epilogues from there. */
void epilogue_add(arena *pool, epilogue_list *steps, const segment *seg, const event *end, uint64_t exit,
                  epilogue_list onward);
