#include "image/symbols/table.h"

#include "image/format/section.h"

bool table_find(const image *kernel, const char *section, const char *start, const char *stop,
                image_table *table, GError **error)
{
    const image_section *whole = section ? section_named(kernel, section) : NULL;
    const image_symbol *first = image_symbol_named(kernel, start), *last = image_symbol_named(kernel, stop);
    *table = (image_table){.name = section ? section : start};
    if (!whole && !(first && last))
        return true;
    table->present = true;
    table->address = whole ? whole->address : first->address;
    table->size = whole ? whole->size : last->address - first->address;
    table->bytes = image_span(kernel, table->address, table->size);
    return table->bytes || table->size == 0 ||
           fail(error, "the table %s lies outside the image", table->name);
}

bool table_check_entry_size(const image_table *table, size_t size, GError **error)
{
    return table->size % size == 0 ||
           fail(error, "the table %s is in a layout that is not understood: expected entries of %zu bytes",
                table->name, size);
}
