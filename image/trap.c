/* Which trap instructions are warnings, by the kernel's own table of them. */
#include "image/patch/patch.h"
#include "image/table.h"

enum { LINUX_WARNING = 1, XEN_FRAME_SIZE = 8, XEN_DISPLACEMENT_SIZE = 3 };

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
static bool read_linux(image *kernel, GError **error)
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

/* Xen has a table for each kind of trap. It goes on after the first two: "run a function" and "warn". */
static bool read_xen(image *kernel, GError **error)
{
    const char *start =
        image_symbol_named(kernel, "__start_bug_frames") ? "__start_bug_frames" : "__start_bug_frames_0";
    image_table table;
    if (!table_find(kernel, NULL, start, "__stop_bug_frames_1", &table, error) ||
        !table_check_entry_size(&table, XEN_FRAME_SIZE, error))
        return false;
    for (uint64_t at = 0; at < table.size; at += XEN_FRAME_SIZE) {
        const uint64_t trap = table.address + at + load_signed(table.bytes + at, XEN_DISPLACEMENT_SIZE);
        if (!image_holds_code(kernel, trap, 1))
            return fail(error, "the table %s points outside the code, at %#lx", start, trap);
        g_array_append_val(kernel->warnings, trap);
    }
    return true;
}

bool traps_read(image *kernel, GError **error)
{
    if (kernel->family == FAMILY_OTHER)
        return true;
    return kernel->family == FAMILY_XEN ? read_xen(kernel, error) : read_linux(kernel, error);
}

bool patch_trap_resumes(const image *kernel, uint64_t address)
{
    for (guint i = 0; i < kernel->warnings->len; i++)
        if (g_array_index(kernel->warnings, uint64_t, i) == address)
            return true;
    return false;
}
