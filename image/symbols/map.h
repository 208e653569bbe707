/* A map adds to the image's own symbols, and must agree with them. */
#pragma once

#include "image/reader.h"

/* Each of the readers, which end with NULL, may object to a symbol. */
bool map_read(image *kernel, const char *path, const image_reader *const *readers, GError **error);
