#include "image/linux/reader.h"

#include "image/format/elf.h"
#include "image/format/section.h"
#include "image/linux/alternatives.h"
#include "image/linux/boot.h"
#include "image/linux/exceptions.h"
#include "image/linux/features.h"
#include "image/linux/kallsyms.h"
#include "image/linux/tables.h"
#include "image/linux/thunks.h"
#include "image/linux/traps.h"
#include "image/linux/version.h"
#include "image/patch/thunk.h"
#include "image/symbols/debug.h"
#include "image/symbols/symbol.h"

enum { FEATURE_ALWAYS = 3 * 32 + 21 };

static bool is_linux(const image *kernel)
{
    return section_named(kernel, ".x86_cpu_dev.init") || image_symbol_named(kernel, "linux_banner") ||
           elf_has_note(kernel, "Linux");
}

static void set_per_cpu_apart(image *kernel)
{
    const image_section *lowest = &g_array_index(kernel->sections, image_section, 0);
    if (lowest->address == 0 && !lowest->executable) {
        kernel->per_cpu = *lowest;
        g_array_remove_index(kernel->sections, 0);
    }
}

static bool recover_kallsyms(image *kernel, GError **error)
{
    if (image_symbol_named(kernel, "_stext"))
        return true;
    size_t count = 0;
    const image_section *text = image_sections(kernel, &count), *data = section_named(kernel, ".rodata");
    while (!text->executable) /* elf_load has seen that there is code */
        text++;
    g_autoptr(GError) cause = NULL;
    kallsyms_read(kernel->pool, data ? data : text, text, kernel->symbols, &cause);
    symbols_index(kernel);
    return !cause || fail(error, "this Linux has no symbol table, and %s; give its System.map with --map",
                          cause->message);
}

static bool symbol_fits(const image *kernel, const image_symbol *symbol)
{
    if (g_str_equal(symbol->name, "linux_banner")) {
        const uint8_t *banner = image_span(kernel, symbol->address, strlen("Linux version"));
        return banner && memcmp(banner, "Linux version", strlen("Linux version")) == 0;
    }
    const image_section *table = section_named(kernel, ".altinstructions");
    if (table && g_str_equal(symbol->name, "__alt_instructions_end"))
        return symbol->address == table->address + table->size;
    return true;
}

/* Without CONFIG_KALLSYMS_ALL, only BTF knows them. */
static void add_per_cpu_symbols(image *kernel)
{
    const image_section *found =
        kernel->per_cpu.size ? &kernel->per_cpu : section_named(kernel, ".data..percpu");
    if (found && !image_symbol_named(kernel, "gdt_page"))
        debug_add_symbols(kernel, &(image_section){.name = ".data..percpu", .address = found->address});
}

static uint64_t first_data_after(const image *kernel, uint64_t address)
{
    size_t count = 0;
    const image_symbol *symbols = image_symbols(kernel, &count);
    for (size_t i = 0; i < count; i++)
        if (symbols[i].is_data && symbols[i].address > address)
            return symbols[i].address;
    return UINT64_MAX;
}

/* Linux's segments mix code with data, which only its symbols tell apart. What is in doubt stays code. */
static bool bound_code(image *kernel, GError **error)
{
    enum { TEXT_END, INIT_TEXT, INIT_TEXT_END, REPLACEMENTS, INIT_END, MARK_COUNT };
    static const char *const names[MARK_COUNT] = {"_etext", "_sinittext", "_einittext",
                                                  "__alt_instructions_end", "__init_end"};
    uint64_t marks[MARK_COUNT];
    for (size_t i = 0; i < MARK_COUNT; i++) {
        marks[i] = symbol_address(kernel, names[i]);
        if (!marks[i])
            return fail(error,
                        "this Linux has no section headers and no symbol %s; give its System.map with --map",
                        names[i]);
    }
    sections_mark(kernel, marks[TEXT_END], marks[INIT_TEXT], section_mark_data);
    sections_mark(kernel, first_data_after(kernel, marks[INIT_TEXT_END]), marks[REPLACEMENTS],
                  section_mark_data);
    sections_mark(kernel, marks[INIT_END], UINT64_MAX, section_mark_data);
    return true;
}

/* Newer kernels link kexec's trampoline into .data, all of which ELF then calls executable. */
static void bound_trampoline(image *kernel)
{
    const image_section *data = section_named(kernel, ".data");
    const uint64_t first = symbol_address(kernel, "__relocate_kernel_start");
    const uint64_t after = symbol_address(kernel, "__relocate_kernel_end");
    if (!data || first < data->address || after < first || after > data->address + data->size)
        return;
    const uint64_t end = data->address + data->size;
    sections_mark(kernel, data->address, first, section_mark_data);
    sections_mark(kernel, after, end, section_mark_data);
}

static bool describe(image *kernel, GError **error)
{
    set_per_cpu_apart(kernel);
    add_per_cpu_symbols(kernel);
    kernel->version = linux_version(kernel);
    sections_bound_constants(kernel, symbol_address(kernel, "__start_rodata"),
                             symbol_address(kernel, "__start_ro_after_init"),
                             symbol_address(kernel, "__end_ro_after_init"));
    bound_trampoline(kernel);
    linux_boot_choose(kernel);
    return kernel->has_section_headers || bound_code(kernel, error);
}

static bool read_edits(image *kernel, GArray *edits, GError **error)
{
    if (!linux_alternatives_read(kernel, edits, error) || !linux_tables_read(kernel, edits, error))
        return false;
    thunk_edits_read(kernel, edits);
    linux_thunks_read(kernel, edits);
    return true;
}

static bool feature_always_set(uint64_t number)
{
    return number == FEATURE_ALWAYS;
}

const image_reader LINUX_READER = {
    .family = "linux",
    .maps_itself = true,
    .recognises = is_linux,
    .recover_symbols = recover_kallsyms,
    .symbol_fits = symbol_fits,
    .describe = describe,
    .read_edits = read_edits,
    .read_warnings = linux_warnings_read,
    .read_fixups = linux_fixups_read,
    .feature_always_set = feature_always_set,
    .feature_name = linux_feature_name,
    .boot = &LINUX_BOOT,
};

static bool is_anything(G_GNUC_UNUSED const image *kernel)
{
    return true;
}

const image_reader PLAIN_READER = {
    .recognises = is_anything,
    .read_edits = borrowed_alternatives_read,
    .feature_name = linux_shown_feature,
};
