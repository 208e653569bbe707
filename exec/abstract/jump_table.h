/* The cases of a switch, where nothing is known of its index. */
#pragma once

#include "image/image.h"
#include "smt/term/term.h"

/* Where a jump to `target` may lead, if that comes from a table of addresses or of offsets. `loaded` has the
 * address of each variable that was loaded. The table is taken to end at an entry that leads to no code. */
address_list jump_table_cases(arena *pool, const image *kernel, term target, GHashTable *loaded);
/* All the places that the jump may lead to, if it is a switch by a constant table; or else none. By
 * `callees`, the index stays in the table. */
address_list jump_table_switch(arena *pool, const image *kernel, uint64_t jump, term target,
                               GHashTable *loaded);
