/* The headers of a PE file, the format of EFI programs. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { PE_SYMBOL_SIZE = 18 };
enum { PE_EXECUTE = 1 << 29, PE_WRITE = 1U << 31 };

typedef struct {
    uint64_t address;
    uint32_t size, offset, size_in_file, flags;
    char *name;
} pe_section;

typedef struct {
    GBytes *file;
    uint64_t entry;
    GArray *sections; /* of pe_section; each lies within the file */
    const uint8_t *symbols;
    uint32_t symbol_count;
    const char *strings;
    uint32_t strings_size;
} pe_file;

bool is_pe(GBytes *file);
/* The result points into the file. Clear it even if this fails. */
bool pe_read(GBytes *file, pe_file *pe, GError **error);
void pe_clear(pe_file *pe);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pe_file, pe_clear)

/* A name in COFF's table of strings, empty if it lies outside. The caller frees it. */
char *pe_string(const pe_file *pe, uint64_t offset);
