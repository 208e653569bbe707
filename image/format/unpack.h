/* From a kernel as it is shipped to the linked file within. */
#pragma once

#include "base/error.h"

/* Debian's kernels unpack to a sixteenth of this. */
enum { UNPACK_LIMIT = 1 << 30 };

/* The ELF or PE file that these bytes are, or hold in at most `limit` bytes. If they are a package, `*member`
 * is set to the kernel's path in it, which the caller frees even after an error. */
GBytes *unpack(GBytes *file, size_t limit, char **member, GError **error);
