/* The names that an image gives to its feature bits. Each function returns NULL for a bit that has none. */
#pragma once

#include "image/private.h"

/* Those that /proc/cpuinfo shows. */
const char *linux_shown_feature(const image *kernel, uint64_t number);
/* Those, and the one that asks for VERW. */
const char *linux_feature_name(const image *kernel, uint64_t number);
