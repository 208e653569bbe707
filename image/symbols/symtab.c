#include "image/symbols/symtab.h"

#include "image/symbols/symbol.h"

/* The letter that nm would print, or 0 for a symbol that names nothing in memory. */
static char type_letter(Elf *elf, const GElf_Sym *symbol)
{
    const unsigned kind = GELF_ST_TYPE(symbol->st_info);
    if (kind != STT_NOTYPE && kind != STT_FUNC && kind != STT_OBJECT)
        return 0;
    if (symbol->st_shndx == SHN_ABS)
        return 'a';
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) || !(section.sh_flags & SHF_ALLOC))
        return 0;
    if (section.sh_flags & SHF_EXECINSTR)
        return 't';
    if (section.sh_type == SHT_NOBITS)
        return 'b';
    return section.sh_flags & SHF_WRITE ? 'd' : 'r';
}

static bool read_table(image *kernel, Elf_Scn *table, size_t names, GError **error)
{
    Elf_Data *entries = elf_getdata(table, NULL);
    if (!entries)
        return fail(error, "the symbol table is damaged or cut short: %s", elf_errmsg(-1));
    GElf_Sym entry;
    for (int i = 1; gelf_getsym(entries, i, &entry); i++) {
        const char *name = elf_strptr(kernel->elf, names, entry.st_name);
        if (!name)
            return fail(error, "the name of symbol %d lies outside the table of names", i);
        const char type = type_letter(kernel->elf, &entry);
        if (!type || !*name)
            continue;
        image_symbol symbol = symbol_of(name, entry.st_value, type);
        if (GELF_ST_BIND(entry.st_info) != STB_LOCAL)
            symbol.type = g_ascii_toupper(type);
        symbol.size = entry.st_size;
        symbol.is_object = GELF_ST_TYPE(entry.st_info) == STT_OBJECT;
        symbol.is_data |= symbol.is_object;
        g_array_append_val(kernel->symbols, symbol);
    }
    return true;
}

bool symtab_read(image *kernel, GError **error)
{
    if (!kernel->has_section_headers)
        return true;
    for (Elf_Scn *next = elf_nextscn(kernel->elf, NULL); next; next = elf_nextscn(kernel->elf, next)) {
        GElf_Shdr header;
        if (gelf_getshdr(next, &header) && header.sh_type == SHT_SYMTAB)
            return read_table(kernel, next, header.sh_link, error);
    }
    return true;
}
