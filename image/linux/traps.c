#include "image/linux/traps.h"

#include "image/format/section.h"
#include "image/symbols/table.h"

enum { LINUX_WARNING = 1 };

static bool all_point_at_code(const image *kernel, const image_table *table, size_t entry_size)
{
    if (table->size % entry_size != 0)
        return false;
    for (uint64_t at = 0; at < table->size; at += entry_size)
        if (!image_holds_code(kernel, table_target(table, at), 1))
            return false;
    return true;
}

/* An entry is the trap's address, then a format string (newest kernels), then file and line (if verbose),
 * then flags. Of the two layouts of 12 bytes, the second has zero padding where the first has its flags. */
bool linux_warnings_read(image *kernel, GError **error)
{
    static const struct {
        size_t size, flags_at;
    } layouts[] = {{8, 4}, {12, 10}, {12, 8}, {16, 14}};
    image_table table;
    if (!table_find(kernel, "__bug_table", "__start___bug_table", "__stop___bug_table", &table, error))
        return false;
    bool understood = false;
    for (size_t i = 0; i < G_N_ELEMENTS(layouts) && kernel->warnings->len == 0; i++) {
        if (!all_point_at_code(kernel, &table, layouts[i].size))
            continue;
        understood = true;
        for (uint64_t at = 0; at < table.size; at += layouts[i].size) {
            const uint64_t trap = table_target(&table, at);
            if (table.bytes[at + layouts[i].flags_at] & LINUX_WARNING)
                g_array_append_val(kernel->warnings, trap);
        }
    }
    return understood ||
           fail(error, "the table __bug_table points outside the code, or is in a layout that is "
                       "not understood");
}
