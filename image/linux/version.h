/* The version in Linux's banner. */
#pragma once

#include "image/private.h"

const char *linux_version(image *kernel); /* or NULL */
/* False if the version is unknown. */
bool linux_older_than(const image *kernel, unsigned major, unsigned minor);
