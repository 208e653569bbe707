#include "image/linux/traps.h"

#include "image/format/section.h"
#include "image/patch/encoding.h"
#include "image/symbols/table.h"

enum { LINUX_WARNING = 1, LINE_AT = 8, TRAP_SIZE = 2, OPCODE_UD0 = 0xff, OPCODE_UD2 = 0x0b };

static bool all_point_at_code(const image *kernel, const image_table *table, size_t entry_size)
{
    if (table->size % entry_size != 0)
        return false;
    for (uint64_t at = 0; at < table->size; at += entry_size)
        if (!image_holds_code(kernel, table_target(table, at), 1))
            return false;
    return true;
}

/* Only a warning has flags. This tells them from the line numbers of a kernel whose warnings are calls. */
static bool holds_flags(const image_table *table, size_t entry_size, size_t flags_at)
{
    for (uint64_t at = flags_at; at < table->size; at += entry_size)
        if (load_unsigned(table->bytes + at, 2) && !(table->bytes[at] & LINUX_WARNING))
            return false;
    return true;
}

/* An entry is the trap's address, then a format string (newest kernels), then file and line (if verbose),
 * then flags. Of the two layouts of 12 bytes, the second has zero padding where the first has its flags. */
static bool read_warnings(image *kernel, GError **error)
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
        if (layouts[i].flags_at == LINE_AT && !holds_flags(&table, layouts[i].size, LINE_AT))
            continue;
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

/* Some kernels warn by UD0's opcode alone and resume after it, where a decoder expects an operand. */
static void shorten_traps(image *kernel)
{
    for (guint i = 0; i < kernel->warnings->len; i++) {
        uint8_t *trap =
            (uint8_t *)image_span(kernel, g_array_index(kernel->warnings, uint64_t, i), TRAP_SIZE);
        if (trap && trap[0] == OPCODE_ESCAPE && trap[1] == OPCODE_UD0)
            trap[1] = OPCODE_UD2;
    }
}

bool linux_warnings_read(image *kernel, GError **error)
{
    if (!read_warnings(kernel, error))
        return false;
    shorten_traps(kernel);
    return true;
}
