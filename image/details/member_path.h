/* A chain of loads, as C would write it. */
#pragma once

#include "image/image.h"

/* "variable.member->member", by BTF. The first offset is into the variable, and each later one into what the
 * word before it points at. NULL if the types do not tell. The caller frees it. */
char *image_member_path(const image *kernel, const char *variable, const uint64_t *offsets, unsigned count);
