/* What exitproof asks of BTF, the compact type information in most distributions' Linux. */
#pragma once

#include "base/arena.h"
#include "image/image.h"

struct btf;

/* The type behind its typedefs and qualifiers; NULL if there is none. */
const struct btf_type *btf_resolve(const struct btf *types, uint32_t id);
/* `path` is a structure's name and then its members', NULL-terminated. */
bool btf_path_offset(const struct btf *types, char *const *path, uint64_t *offset);
/* Appends an image_symbol for each variable that BTF lists under the section's name. */
void btf_section_symbols(const struct btf *types, const image_section *data, GArray *symbols);
