/* Types and source lines. BTF and DWARF are each read when first asked for, by one thread at a time. */
#include "image/btf.h"
#include "image/details/details.h"
#include "image/dwarf.h"
#include "image/private.h"
#include "image/table.h"

#include <bpf/btf.h>

struct debug_info {
    GMutex lock;
    bool tried_btf, tried_dwarf;
    struct btf *btf;
    Dwarf *dwarf;
};

static void debug_info_free(void *data)
{
    debug_info *debug = data;
    btf__free(debug->btf);
    dwarf_end(debug->dwarf);
    g_mutex_clear(&debug->lock);
    g_free(debug);
}

debug_info *debug_info_new(arena *pool)
{
    debug_info *debug = g_new0(debug_info, 1);
    g_mutex_init(&debug->lock);
    return arena_adopt(pool, debug, debug_info_free);
}

static const struct btf *btf_of(const image *kernel)
{
    debug_info *debug = kernel->debug;
    image_table table;
    if (!debug->tried_btf && table_find(kernel, ".BTF", "__start_BTF", "__stop_BTF", &table, NULL) &&
        table.size)
        debug->btf = btf__new(table.bytes, (uint32_t)table.size);
    debug->tried_btf = true;
    return debug->btf;
}

static Dwarf *dwarf_of(const image *kernel)
{
    debug_info *debug = kernel->debug;
    if (!debug->tried_dwarf)
        debug->dwarf = dwarf_begin_elf(kernel->elf, DWARF_C_READ, NULL);
    debug->tried_dwarf = true;
    return debug->dwarf;
}

void debug_add_per_cpu_symbols(image *kernel)
{
    const image_section *section =
        kernel->per_cpu.size ? &kernel->per_cpu : section_named(kernel, ".data..percpu");
    if (!section || !btf_of(kernel))
        return;
    btf_per_cpu_symbols(btf_of(kernel), section->address, kernel->symbols);
    symbols_index(kernel);
}

bool image_source_line(const image *kernel, uint64_t address, char **file, unsigned *line)
{
    g_mutex_lock(&kernel->debug->lock);
    const bool found = dwarf_of(kernel) && dwarf_line_at(dwarf_of(kernel), address, file, line);
    g_mutex_unlock(&kernel->debug->lock);
    return found;
}

bool image_member_offset(const image *kernel, const char *path, uint64_t *offset)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    if (g_strv_length(names) < 2)
        return false;
    g_mutex_lock(&kernel->debug->lock);
    const bool found = btf_of(kernel)
                           ? btf_path_offset(btf_of(kernel), names, offset)
                           : dwarf_of(kernel) && dwarf_path_offset(dwarf_of(kernel), names, offset);
    g_mutex_unlock(&kernel->debug->lock);
    return found;
}
