/* Which trap instructions are warnings, by Linux's table of bugs. */
#pragma once

#include "image/private.h"

bool linux_warnings_read(image *kernel, GError **error);
