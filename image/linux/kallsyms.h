/* The symbol table that Linux keeps for itself, found by its shape in an image that has no other. */
#pragma once

#include "base/arena.h"
#include "image/image.h"

/* Searches `data` and appends to `symbols`, or leaves them alone. The kernel's code starts in `text`. */
bool kallsyms_read(arena *pool, const image_section *data, const image_section *text, GArray *symbols,
                   GError **error);
