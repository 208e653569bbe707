/* The instructions to mutate: those from the exit decision to the exit. */
#pragma once

#include "check/segment/exit_paths.h"

/* Appends a copy of each instruction that `scope` lacks, in the order in which they run. */
void mutation_scope_extend(GArray *scope, const segment *seg);
