/* Xen's alternatives. What it would not relocate is not relocated here. */
#pragma once

#include "image/private.h"

enum { XEN_FEATURE_ALWAYS = 2 * 32 + 29 }; /* long mode */

bool xen_alternatives_read(image *kernel, GArray *edits, GError **error);
