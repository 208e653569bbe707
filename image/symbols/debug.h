/* BTF and DWARF, each read when first asked for, by one thread at a time. */
#pragma once

#include "image/private.h"

#include <elfutils/libdw.h>

debug_info *debug_info_new(arena *pool);
/* Begins to read a section of BTF on another thread. */
void debug_read_ahead(image *kernel);
/* Adds the variables that BTF places in this section. */
void debug_add_symbols(image *kernel, const image_section *section);
/* NULL if the image has no DWARF. Unlock it in either case. */
Dwarf *debug_lock_dwarf(const image *kernel);
/* Likewise for BTF. */
const struct btf *debug_lock_btf(const image *kernel);
void debug_unlock(const image *kernel);
