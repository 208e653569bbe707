/* Which ELF files are kernels, and what they put where in memory. */
#pragma once

#include "image/private.h"

bool elf_load(image *kernel, GError **error);
/* Makes executable all that an executable segment holds: a loader does not look at sections. */
bool elf_map_code(image *kernel, GError **error);
bool elf_has_note(const image *kernel, const char *owner);
