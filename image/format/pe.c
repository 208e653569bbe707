#include "image/format/pe.h"

#include "image/format/magic.h"
#include "image/private.h"

enum { HEADER_POINTER = 0x3c, DOS_HEADER_SIZE = 0x40 };
/* From the signature. */
enum {
    MACHINE = 4,
    SECTION_COUNT = 6,
    SYMBOLS = 12,
    SYMBOL_COUNT = 16,
    OPTIONAL_SIZE = 20,
    OPTIONAL = 24,
    ENTRY = 40,
    BASE = 48,
    HEADER_SIZE = 56
};
enum {
    NAME_SIZE = 8,
    SIZE = 8,
    ADDRESS = 12,
    FILE_SIZE = 16,
    FILE_OFFSET = 20,
    FLAGS = 36,
    SECTION_SIZE = 40
};
enum { MACHINE_X86_64 = 0x8664, MACHINE_ARM64 = 0xaa64, LONGEST_NAME = 1024 };

static uint32_t word_at(const uint8_t *bytes, size_t offset)
{
    return (uint32_t)load_unsigned(bytes + offset, 4);
}

static size_t header_offset(GBytes *file)
{
    const uint8_t *dos = g_bytes_get_region(file, 1, 0, DOS_HEADER_SIZE);
    return dos ? word_at(dos, HEADER_POINTER) : 0;
}

bool is_pe(GBytes *file)
{
    return has_magic(file, 0, "MZ") && has_magic(file, header_offset(file), "PE");
}

char *pe_string(const pe_file *pe, uint64_t offset)
{
    return offset < pe->strings_size
               ? g_strndup(pe->strings + offset, MIN(pe->strings_size - offset, LONGEST_NAME))
               : g_strdup("");
}

/* The strings follow the symbols, and begin with their own size. */
static bool read_symbols(pe_file *pe, const uint8_t *header, GError **error)
{
    const size_t start = word_at(header, SYMBOLS);
    if (!start)
        return true;
    pe->symbol_count = word_at(header, SYMBOL_COUNT);
    const size_t end = start + (size_t)pe->symbol_count * PE_SYMBOL_SIZE;
    const uint8_t *size = g_bytes_get_region(pe->file, 1, end, 4);
    pe->strings = size ? g_bytes_get_region(pe->file, 1, end, word_at(size, 0)) : NULL;
    if (!pe->strings)
        return fail(error, "the PE file is cut short: its symbols lie past its end");
    pe->strings_size = word_at(size, 0);
    pe->symbols = size - (end - start);
    return true;
}

static bool read_section(pe_file *pe, const uint8_t *entry, uint64_t base, GError **error)
{
    g_autofree char *name = g_strndup((const char *)entry, NAME_SIZE);
    const pe_section section = {
        .address = base + word_at(entry, ADDRESS),
        .size = word_at(entry, SIZE),
        .offset = word_at(entry, FILE_OFFSET),
        .size_in_file = MIN(word_at(entry, SIZE), word_at(entry, FILE_SIZE)),
        .flags = word_at(entry, FLAGS),
        .name = *name == '/' ? pe_string(pe, g_ascii_strtoull(name + 1, NULL, 10)) : g_steal_pointer(&name),
    };
    g_array_append_val(pe->sections, section);
    return g_bytes_get_region(pe->file, 1, section.offset, section.size_in_file) ||
           fail(error, "the PE file is cut short: section %u lies past its end", pe->sections->len);
}

static void section_clear(void *section)
{
    g_free(((pe_section *)section)->name);
}

bool pe_read(GBytes *file, pe_file *pe, GError **error)
{
    *pe = (pe_file){.file = file, .sections = g_array_new(FALSE, FALSE, sizeof(pe_section))};
    g_array_set_clear_func(pe->sections, section_clear);
    const uint8_t *header = g_bytes_get_region(file, 1, header_offset(file), HEADER_SIZE);
    if (!header)
        return fail(error, "the PE file is cut short in its header");
    const uint64_t machine = load_unsigned(header + MACHINE, 2), base = load_unsigned(header + BASE, 8);
    if (machine == MACHINE_ARM64)
        return fail(error, "built for another architecture, arm64, not for x86-64");
    if (machine != MACHINE_X86_64)
        return fail(error, "built for another architecture (PE machine %#lx), not for x86-64", machine);
    pe->entry = base + word_at(header, ENTRY);
    const size_t count = load_unsigned(header + SECTION_COUNT, 2);
    const uint8_t *table = g_bytes_get_region(
        file, SECTION_SIZE, header_offset(file) + OPTIONAL + load_unsigned(header + OPTIONAL_SIZE, 2), count);
    if (!table)
        return fail(error, "the PE file is cut short in its header");
    bool is_read = read_symbols(pe, header, error);
    for (size_t i = 0; is_read && i < count; i++)
        is_read = read_section(pe, table + i * SECTION_SIZE, base, error);
    return is_read;
}

void pe_clear(pe_file *pe)
{
    g_clear_pointer(&pe->sections, g_array_unref);
}
