/* The instructions to mutate: those from the exit decision to the exit. */
#pragma once

#include "check/segment/exit_paths.h"

typedef LIST(instruction) instruction_list;

/* Appends a copy of each instruction that `scope` lacks, in the order in which they run. */
void mutation_scope_extend(arena *pool, instruction_list *scope, const segment *seg);
