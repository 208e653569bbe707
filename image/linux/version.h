/* Which Linux this is: the version in its banner, and the functions that it has. */
#pragma once

#include "image/private.h"

const char *linux_version(image *kernel); /* or NULL */
/* False if the version is unknown. */
bool linux_older_than(const image *kernel, unsigned major, unsigned minor);
/* Also under a compiler's suffix, such as .isra.0. */
bool linux_has_function(const image *kernel, const char *name);
/* Says that patching cannot be followed without this symbol. */
bool linux_fail_for_symbol(const char *name, GError **error);
