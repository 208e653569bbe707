/* The kernel inside a .deb or .rpm. */
#pragma once

#include "base/error.h"

bool is_package(GBytes *file);
/* Its bytes, and its path in the package, which the caller frees. */
GBytes *package_kernel(GBytes *file, size_t limit, char **member, GError **error);
