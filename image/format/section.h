/* The image's bytes by address. */
#pragma once

#include "image/private.h"

const image_section *section_named(const image *kernel, const char *name);
/* Splits sections so that none crosses either end of the range, and calls `mark` on those within it. */
void sections_mark(image *kernel, uint64_t start, uint64_t end, void (*mark)(image_section *));
void section_mark_data(image_section *section);
/* For a kernel that writes what ELF calls read-only. Constant is only .rodata, or else what starts at
 * `data`, and of that only what lies outside the part that is written during boot. */
void sections_bound_constants(image *kernel, uint64_t data, uint64_t written_start, uint64_t written_end);
/* NULL unless the file holds all of these bytes. */
const uint8_t *image_span(const image *kernel, uint64_t address, uint64_t size);
bool image_holds_code(const image *kernel, uint64_t address, uint64_t size);
/* NULL unless a terminated string of printable characters is there. */
const char *image_string(const image *kernel, uint64_t address);
