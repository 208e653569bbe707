/* The instructions to mutate. Each function appends a copy of those that `scope` lacks, in the order in which
 * they run. */
#pragma once

#include "check/segment/exit_paths.h"

typedef LIST(instruction) instruction_list;

bool mutation_scope_has(const instruction_list *scope, const instruction *decoded);
/* From the exit decision to the exit. */
void mutation_scope_add_exits(arena *pool, instruction_list *scope, const segment *seg);
/* From the entry to the call of its first handler. */
void mutation_scope_add_way_in(arena *pool, instruction_list *scope, const segment *seg);
/* From the last call to a return to kernel mode, but for the addresses in `shared`. */
void mutation_scope_add_way_back(arena *pool, instruction_list *scope, const segment *seg,
                                 GHashTable *shared);
/* Adds the addresses of the steps that can lead to an exit with no summarised call after them. */
void mutation_scope_add_after_calls(GHashTable *addresses, const segment *seg);
