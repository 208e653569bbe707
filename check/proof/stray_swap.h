/* A large image's callees are read only a little way down. Few functions change the GS base, so that part of
 * `callees` is checked from their end instead. */
#pragma once

#include "check/proof/side_entry.h"

typedef struct {
    uint64_t at;         /* a SWAPGS or WRGSBASE that its function may leave in force; 0 if there is none */
    uint64_t summarised; /* a callee that leads there by direct calls */
} stray_swap;

stray_swap stray_swap_find(const check_target *target, check_worker *worker, const exploration *explored,
                           address_list gs_writes);
