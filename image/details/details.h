/* What reports say of an image, and no verdict rests on: its digest and its source lines. */
#pragma once

#include "image/image.h"

const char *image_sha256(const image *kernel); /* of the file as given */
/* From DWARF. The caller frees the file's name. */
bool image_source_line(const image *kernel, uint64_t address, char **file, unsigned *line);
