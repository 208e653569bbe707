/* Symbols by name and by address. */
#pragma once

#include "image/private.h"

enum { NESTING_LIMIT = 8 }; /* of anonymous structures within structures */

image_symbol symbol_of(const char *name, uint64_t address, char type);
/* Makes the symbols added so far searchable. Pointers to symbols do not survive it. */
void symbols_index(image *kernel);
/* A label counts as code if it can be run, although nm goes by its section's flags. */
void symbols_mark_code(image *kernel);
/* 0 if there is no such symbol. */
uint64_t symbol_address(const image *kernel, const char *name);
/* The symbol's size or, failing that, the distance to the next. */
uint64_t symbol_extent(const image *kernel, const image_symbol *symbol);
