/* Gates whose stubs only note their vector and jump to common code. One run stands for all that are alike. */
#pragma once

#include "check/segment/target.h"

/* Where the stub at this address jumps to, if all that it does before is to store constants on its stack; or
 * 0. */
uint64_t stub_target(const image *kernel, uint64_t address);
/* If the stub at `other` differs from the one at `first` only in the constant of one store, the same for the
 * whole family, adds it to the family and gives true. */
bool stub_family_join(arena *pool, const image *kernel, stub_family *family, uint64_t first, uint64_t other);
