/* What the files of image/ share among themselves. Errors here lack the file's name: image_open adds it. */
#pragma once

#include "base/arena.h"
#include "image/boot.h"
#include "image/image.h"
#include "image/patch/thunk_set.h"

#include <gelf.h>
#include <string.h>

typedef struct image_reader image_reader;
typedef struct debug_info debug_info;
typedef struct patch_index patch_index;

struct image {
    arena *pool;
    const char *path, *member, *version;
    struct digest *hash;
    GBytes *file; /* unpacked; a private copy, which may be written while the image is opened */
    Elf *elf;
    const image_reader *reader;
    const image_boot *boot; /* if it is not the reader's usual one */
    GPtrArray *assumptions;
    bool has_section_headers, was_pe;
    GArray *sections;      /* of image_section, by address */
    image_section per_cpu; /* the template of per-CPU data, if the reader has set it apart from address 0 */
    GArray *symbols;       /* of image_symbol, by address */
    GArray *names;         /* a hash table of 1 + the index of a symbol */
    debug_info *debug;
    patch_index *patches;
    thunk_set thunks;
    GArray *warnings; /* addresses of the traps that resume */
    GArray *fixups;   /* of image_fixup, in the order of the file; NULL if there is no table */
};

void image_assume(image *kernel, const premise *taken);

/* Tables in an image are little-endian, like the host, and need not be aligned. */
static inline uint64_t load_unsigned(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static inline uint64_t load_signed(const uint8_t *bytes, size_t size)
{
    const uint64_t sign = UINT64_C(1) << (size * 8 - 1);
    return (load_unsigned(bytes, size) ^ sign) - sign;
}

static inline bool is_blank(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}
