/* The text of a map: System.map or any other output of nm, Xen's own map, or /proc/kallsyms. */
#pragma once

#include "image/private.h"

/* Appends to an array of image_symbol. The file is read once, so it may be a pipe. */
bool map_text_read(arena *pool, const char *path, GArray *symbols, GError **error);
