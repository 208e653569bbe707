#include "image/details/details.h"

#include "image/details/digest.h"
#include "image/symbols/debug.h"

#include <dwarf.h>

const char *image_sha256(const image *kernel)
{
    return digest_text(kernel->hash);
}

/* clang leaves out the index by address, so a miss there proves nothing. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
    if (dwarf_addrdie(dwarf, address, unit))
        return true;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL) == 0;)
        if (dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

static bool line_at(Dwarf *dwarf, uint64_t address, char **file, unsigned *line)
{
    Dwarf_Die unit;
    Dwarf_Line *row = find_unit(dwarf, address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
    const char *name = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int number = 0;
    if (!name || dwarf_lineno(row, &number) != 0 || number <= 0)
        return false;
    /* A name relative to the build's directory is the one that a reader's own checkout has. */
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    if (directory && *directory && g_str_has_prefix(name, directory) && name[strlen(directory)] == '/')
        name += strlen(directory) + 1;
    *file = g_strdup(g_str_has_prefix(name, "./") ? name + 2 : name);
    *line = (unsigned)number;
    return true;
}

bool image_source_line(const image *kernel, uint64_t address, char **file, unsigned *line)
{
    Dwarf *dwarf = debug_lock_dwarf(kernel);
    const bool found = dwarf && line_at(dwarf, address, file, line);
    debug_unlock(kernel);
    return found;
}
