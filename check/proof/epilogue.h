/* The tail of an exit: the instructions between the last summarised call and the exit. */
#pragma once

#include "check/segment/exit_paths.h"

typedef struct {
    uint64_t address;
    uint64_t exit;
    bool decided; /* code that joins here has skipped part of the exit decision, or there is none to skip */
} epilogue_step;

/* Appends a tail_step for each. */
void epilogue_of(const segment *seg, const exit_paths *way, GArray *steps);
