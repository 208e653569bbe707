/* The tables that a kernel's linker script gathers. */
#pragma once

#include "image/private.h"

typedef struct {
    const char *name;
    uint64_t address, size;
    const uint8_t *bytes;
    bool present; /* an empty table is not a missing one */
} image_table;

/* Finds a table by its section, if that is not NULL, or by the symbols at its ends. Its absence is no error.
 */
bool table_find(const image *kernel, const char *section, const char *start, const char *stop,
                image_table *table, GError **error);
bool table_check_entry_size(const image_table *table, size_t size, GError **error);

/* Where the 32-bit field at this offset points, counting from the field itself. */
static inline uint64_t table_target(const image_table *table, uint64_t offset)
{
    return table->address + offset + load_signed(table->bytes + offset, 4);
}
