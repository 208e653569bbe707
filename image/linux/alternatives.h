/* Linux's alternatives. What a version would not relocate is not relocated here. */
#pragma once

#include "image/private.h"

bool linux_alternatives_read(image *kernel, GArray *edits, GError **error);
/* For any other kernel, which need not have the table. */
bool borrowed_alternatives_read(image *kernel, GArray *edits, GError **error);
