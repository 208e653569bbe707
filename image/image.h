/* A kernel image: its bytes by address, its symbols and its types. Once open, it may be shared among threads.
 */
#pragma once

#include "base/error.h"
#include "base/premise.h"

#include <stdint.h>

typedef struct image image;

/* Any file that docs/images.md lists. `map_path` may be NULL. */
image *image_open(const char *path, const char *map_path, GError **error);
void image_free(image *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(image, image_free)

const char *image_path(const image *kernel);
const char *image_member(const image *kernel); /* its path in a package, or NULL */
/* "linux" or "xen" by the image's structure, or NULL; it selects the built-in profile. */
const char *image_family(const image *kernel);
const char *image_version(const image *kernel); /* such as "6.1.0-59-amd64", or NULL */
/* The unpacked ELF file, into which image_bytes points. */
const uint8_t *image_elf(const image *kernel, size_t *size);
/* What reading this image took for granted; NULL-terminated. */
const premise *const *image_assumptions(const image *kernel);

typedef struct {
    const char *name;
    uint64_t address, size;
    const uint8_t *bytes; /* NULL where the file holds none */
    bool executable;      /* it is mapped so, whatever its own flags say */
    bool is_text;         /* it is meant as code; what else is executable only shares a segment with code */
    bool constant;        /* nothing writes it at run time, or during boot */
    bool replacement;     /* holds code that only runs once it is copied to a patch site */
} image_section;

/* Linux's per-CPU template is left out where it is linked at address 0: only image_bytes reads it. */
const image_section *image_sections(const image *kernel, size_t *count); /* by address */
const image_section *image_section_at(const image *kernel, uint64_t address);
/* NULL if the file holds no such byte; otherwise `*available` bytes may be read. */
const uint8_t *image_bytes(const image *kernel, uint64_t address, size_t *available);

typedef struct {
    const char *name;
    uint64_t address; /* for a per-CPU variable, what the code adds to the GS base */
    uint64_t size;    /* 0 if unknown */
    bool is_data;
    bool is_object; /* declared as data, and not merely placed among it */
    char type;      /* nm's letter */
} image_symbol;

const image_symbol *image_symbols(const image *kernel, size_t *count); /* by address */
const image_symbol *image_symbol_named(const image *kernel, const char *name);
/* The nearest symbol at or before the address in its section; of several, the one that a reader would expect.
 */
const image_symbol *image_symbol_before(const image *kernel, uint64_t address);
/* "symbol+0x1a", or the bare address. The caller frees it. */
char *image_locate(const image *kernel, uint64_t address);
/* The same for an offset from the GS base. */
char *image_locate_per_cpu(const image *kernel, uint64_t offset);

/* From BTF or DWARF. `path` is "structure.member", and may go deeper. */
bool image_member_offset(const image *kernel, const char *path, uint64_t *offset);
