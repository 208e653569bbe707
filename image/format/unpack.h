/* From a kernel as it is shipped to the ELF file within. */
#pragma once

#include "base/error.h"

/* Debian's kernels unpack to a sixteenth of this. */
enum { UNPACK_LIMIT = 1 << 30 };

/* The ELF file that these bytes are, or that a bzImage or a compressed file holds in at most `limit` bytes.
 */
GBytes *unpack(GBytes *file, size_t limit, GError **error);
