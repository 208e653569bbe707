/* The file's bytes stay where they are. An ELF header replaces that of DOS, and the tables are appended. */
#include "image/format/pe_to_elf.h"

#include "image/format/pe.h"
#include "image/private.h"

enum { NAME_SIZE = 8, VALUE = 8, SECTION = 12, CLASS = 16, AUXILIARY_COUNT = 17 };
enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, CLASS_LABEL = 6 };
/* The format's own bound, and one that keeps the tables of a hostile file small. */
enum { SECTION_LIMIT = 96, SYMBOL_LIMIT = 1 << 20 };

typedef struct {
    GByteArray *file, *names;
    GArray *sections, *symbols;
} conversion;

static uint32_t add_name(conversion *made, const char *name)
{
    const guint offset = made->names->len;
    g_byte_array_append(made->names, (const uint8_t *)name, (guint)strlen(name) + 1);
    return offset;
}

static Elf64_Shdr header_of(conversion *made, const pe_section *section)
{
    const bool is_loaded = !g_str_has_prefix(section->name, ".debug_");
    return (Elf64_Shdr){
        .sh_name = add_name(made, section->name),
        .sh_type = section->size_in_file ? SHT_PROGBITS : SHT_NOBITS,
        .sh_flags = (is_loaded ? SHF_ALLOC : 0U) | (section->flags & PE_WRITE ? SHF_WRITE : 0U) |
                    (section->flags & PE_EXECUTE && section->size_in_file ? SHF_EXECINSTR : 0U),
        .sh_addr = is_loaded ? section->address : 0,
        .sh_offset = section->offset,
        .sh_size = section->size_in_file ? section->size_in_file : section->size,
    };
}

/* Both formats count sections from 1. What a loader pads a section with is left out. */
static void add_sections(conversion *made, const pe_file *pe)
{
    for (guint i = 0; i < pe->sections->len; i++) {
        const Elf64_Shdr header = header_of(made, &g_array_index(pe->sections, pe_section, i));
        g_array_append_val(made->sections, header);
    }
}

static void add_symbol(conversion *made, const pe_file *pe, const uint8_t *entry)
{
    const uint64_t section = load_unsigned(entry + SECTION, 2);
    const uint8_t class = entry[CLASS];
    if (section - 1 >= pe->sections->len ||
        (class != CLASS_EXTERNAL && class != CLASS_STATIC && class != CLASS_LABEL))
        return;
    g_autofree char *name = load_unsigned(entry, 4) ? g_strndup((const char *)entry, NAME_SIZE)
                                                    : pe_string(pe, load_unsigned(entry + 4, 4));
    if (*name == '.' && entry[AUXILIARY_COUNT]) /* it names a section */
        return;
    const Elf64_Sym symbol = {
        .st_name = add_name(made, name),
        .st_info = (uint8_t)ELF64_ST_INFO(class == CLASS_EXTERNAL ? STB_GLOBAL : STB_LOCAL, STT_NOTYPE),
        .st_shndx = (uint16_t)section,
        .st_value =
            g_array_index(pe->sections, pe_section, section - 1).address + load_unsigned(entry + VALUE, 4),
    };
    g_array_append_val(made->symbols, symbol);
}

static void add_symbols(conversion *made, const pe_file *pe)
{
    for (size_t i = 0; i < pe->symbol_count; i += 1U + pe->symbols[i * PE_SYMBOL_SIZE + AUXILIARY_COUNT])
        add_symbol(made, pe, pe->symbols + i * PE_SYMBOL_SIZE);
}

static uint64_t append(conversion *made, const void *bytes, size_t size)
{
    static const uint8_t PADDING[sizeof(uint64_t)];
    g_byte_array_append(made->file, PADDING, -made->file->len % (guint)sizeof PADDING);
    const uint64_t offset = made->file->len;
    g_byte_array_append(made->file, bytes, (guint)size);
    return offset;
}

static void append_section(conversion *made, Elf64_Shdr header, const void *bytes)
{
    header.sh_offset = append(made, bytes, header.sh_size);
    g_array_append_val(made->sections, header);
}

static void append_tables(conversion *made, uint64_t entry)
{
    const guint names = made->sections->len;
    append_section(made, (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_size = made->names->len}, made->names->data);
    append_section(made,
                   (Elf64_Shdr){.sh_type = SHT_SYMTAB,
                                .sh_size = made->symbols->len * sizeof(Elf64_Sym),
                                .sh_link = names,
                                .sh_entsize = sizeof(Elf64_Sym)},
                   made->symbols->data);
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_entry = entry,
        .e_shoff = append(made, made->sections->data, made->sections->len * sizeof(Elf64_Shdr)),
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)made->sections->len,
        .e_shstrndx = (uint16_t)names,
    };
    memcpy(made->file->data, &header, sizeof header);
}

GBytes *pe_to_elf(GBytes *file, GError **error)
{
    g_auto(pe_file) pe = {0};
    if (!pe_read(file, &pe, error))
        return NULL;
    if (pe.sections->len > SECTION_LIMIT || pe.symbol_count > SYMBOL_LIMIT ||
        g_bytes_get_size(file) > INT32_MAX) {
        fail(error, "the PE file is too large, or has too many sections or symbols, to be a kernel");
        return NULL;
    }
    g_autoptr(GByteArray) names = g_byte_array_new();
    g_autoptr(GArray) sections = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Elf64_Shdr)), 1);
    g_autoptr(GArray) symbols = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Elf64_Sym)), 1);
    conversion made = {g_byte_array_new(), names, sections, symbols};
    add_name(&made, "");
    append(&made, g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    add_sections(&made, &pe);
    add_symbols(&made, &pe);
    append_tables(&made, pe.entry);
    return g_byte_array_free_to_bytes(made.file);
}
