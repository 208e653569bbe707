/* Files by their first bytes. */
#pragma once

#include "base/error.h"

bool has_magic(GBytes *file, size_t offset, const char *magic);
/* What a file that is not read is, and what to give in its place. NULL if it is of no known kind. */
const char *magic_refusal(GBytes *file);
