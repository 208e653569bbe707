/* The layout of struct cpu_info, which ends each CPU's stacks. Most builds of Xen have no DWARF to give it.
 */
#pragma once

#include "image/private.h"

bool xen_member_offset(const image *kernel, const char *path, uint64_t *offset);
