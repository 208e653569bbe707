/* Linux's return thunks, and its tracking of call depth. */
#pragma once

#include "image/private.h"

void linux_thunks_read(image *kernel, const GArray *edits);
