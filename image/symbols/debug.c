#include "image/symbols/debug.h"

#include "base/task.h"
#include "image/reader.h"
#include "image/symbols/btf.h"
#include "image/symbols/dwarf.h"
#include "image/symbols/symbol.h"
#include "image/symbols/table.h"

#include <bpf/btf.h>

struct debug_info {
    GMutex lock;
    bool tried_btf, tried_dwarf;
    image_table btf_table;
    task *btf_reading;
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

static void read_btf(void *context)
{
    debug_info *debug = context;
    debug->btf = btf__new(debug->btf_table.bytes, (uint32_t)debug->btf_table.size);
}

static bool find_btf(const image *kernel)
{
    image_table *table = &kernel->debug->btf_table;
    return table_find(kernel, ".BTF", "__start_BTF", "__stop_BTF", table, NULL) && table->size;
}

void debug_read_ahead(image *kernel)
{
    debug_info *debug = kernel->debug;
    debug->tried_btf = find_btf(kernel);
    if (debug->tried_btf)
        debug->btf_reading = task_start(kernel->pool, "btf", read_btf, debug);
}

static const struct btf *btf_of(const image *kernel)
{
    debug_info *debug = kernel->debug;
    task_wait(debug->btf_reading);
    if (!debug->tried_btf && find_btf(kernel))
        read_btf(debug);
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

void debug_add_symbols(image *kernel, const image_section *section)
{
    if (!btf_of(kernel))
        return;
    btf_section_symbols(btf_of(kernel), section, kernel->symbols);
    symbols_index(kernel);
}

Dwarf *debug_lock_dwarf(const image *kernel)
{
    g_mutex_lock(&kernel->debug->lock);
    return dwarf_of(kernel);
}

const struct btf *debug_lock_btf(const image *kernel)
{
    g_mutex_lock(&kernel->debug->lock);
    return btf_of(kernel);
}

void debug_unlock(const image *kernel)
{
    g_mutex_unlock(&kernel->debug->lock);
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
    return found || (kernel->reader->member_offset && kernel->reader->member_offset(kernel, path, offset));
}
