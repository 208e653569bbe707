/* What exitproof asks of DWARF. libdw caches as it reads, so calls must not overlap. */
#pragma once

#include "image/image.h"

#include <elfutils/libdw.h>

/* `path` is a structure's name and then its members', NULL-terminated. */
bool dwarf_path_offset(Dwarf *dwarf, char *const *path, uint64_t *offset);
