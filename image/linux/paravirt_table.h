/* The table of paravirt sites, which Linux had until 6.7. */
#pragma once

#include "image/private.h"

bool paravirt_table_read(image *kernel, GArray *edits, GError **error);
