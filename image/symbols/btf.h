/* What exitproof asks of BTF, the compact type information in most distributions' Linux. */
#pragma once

#include "base/arena.h"
#include "image/image.h"

struct btf;

/* `path` is a structure's name and then its members', NULL-terminated. */
bool btf_path_offset(const struct btf *types, char *const *path, uint64_t *offset);
/* Appends an image_symbol for each variable that BTF lists under the section's name. */
void btf_section_symbols(const struct btf *types, const image_section *data, GArray *symbols);
