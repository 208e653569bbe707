/* Linux's exception table, __ex_table. */
#pragma once

#include "image/private.h"

bool linux_fixups_read(image *kernel, GError **error);
