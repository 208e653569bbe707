/* The SYSCALL trampoline of Linux 4.15 to 4.19, which runs at an alias in each CPU's entry area. */
#pragma once

#include "image/private.h"

bool entry_area_read(image *kernel, GArray *edits, GError **error);
