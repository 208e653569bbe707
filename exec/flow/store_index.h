/* The instructions anywhere in an image that store to a fixed address among its code or constants, or to the
 * variable that selects its return thunk. */
#pragma once

#include "base/list.h"
#include "image/image.h"

typedef struct store_index store_index;

/* Threads may share it. */
const store_index *store_index_new(arena *pool, const image *kernel);
/* The address of an instruction that writes one of these bytes, or 0. `index` may be NULL. */
uint64_t store_index_find(const store_index *index, uint64_t address, unsigned size);
/* All such instructions. */
address_list store_index_list(arena *pool, const store_index *index, uint64_t address, unsigned size);
