/* Linux's patch tables other than the alternatives. */
#pragma once

#include "image/private.h"

bool linux_tables_read(image *kernel, GArray *edits, GError **error);
