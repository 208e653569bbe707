#include "image/xen/reader.h"

#include "image/format/section.h"
#include "image/patch/thunk.h"
#include "image/symbols/symbol.h"
#include "image/symbols/table.h"
#include "image/xen/alternatives.h"
#include "image/xen/cpu_info.h"
#include "image/xen/thunk_calls.h"

enum { XEN_FRAME_SIZE = 8, XEN_DISPLACEMENT_SIZE = 3 };

static bool is_xen(const image *kernel)
{
    return image_symbol_named(kernel, "__start_xen");
}

/* xen-syms and xen.efi of one build have their code at the same addresses, but not their data. */
static bool symbol_fits(const image *kernel, const image_symbol *symbol)
{
    const image_section *data = section_named(kernel, ".rodata");
    return !data || !g_str_equal(symbol->name, "__2M_rodata_start") || symbol->address == data->address;
}

/* Xen keeps its version as code: each of these functions starts by loading what it returns. */
static const uint8_t *xen_constant(const image *kernel, const char *function, const char *opcode,
                                   uint64_t *end)
{
    const uint64_t start = symbol_address(kernel, function);
    const uint8_t *code = image_span(kernel, start, 16);
    const uint8_t *load = code ? memmem(code, 12, opcode, strlen(opcode)) : NULL;
    if (!load)
        return NULL;
    *end = start + (uint64_t)(load - code) + strlen(opcode) + 4;
    return load + strlen(opcode);
}

static const char *xen_version(image *kernel)
{
    static const char move_to_eax[] = "\xb8", address_to_rax[] = "\x48\x8d\x05";
    uint64_t end = 0;
    const uint8_t *major = xen_constant(kernel, "xen_major_version", move_to_eax, &end);
    const uint8_t *minor = xen_constant(kernel, "xen_minor_version", move_to_eax, &end);
    const uint8_t *extra = xen_constant(kernel, "xen_extra_version", address_to_rax, &end);
    const char *suffix = extra ? image_string(kernel, end + load_signed(extra, 4)) : NULL;
    if (!major || !minor || !suffix)
        return NULL;
    return arena_printf(kernel->pool, "%lu.%lu%s", load_unsigned(major, 4), load_unsigned(minor, 4), suffix);
}

/* A Xen that has no data to protect after boot still sorts its exception tables in .rodata, which end it. */
static void bound_constants(image *kernel)
{
    const uint64_t start = symbol_address(kernel, "_srodata");
    if (image_symbol_named(kernel, "__ro_after_init_start"))
        sections_bound_constants(kernel, start, symbol_address(kernel, "__ro_after_init_start"),
                                 symbol_address(kernel, "__ro_after_init_end"));
    else
        sections_bound_constants(kernel, start, symbol_address(kernel, "__start___ex_table"),
                                 symbol_address(kernel, "_erodata"));
}

/* They lie in .text, just before the entry code, and only an ELF symbol table declares them as data. */
static void mark_boot_headers(image *kernel)
{
    for (guint i = 0; i < kernel->symbols->len; i++) {
        image_symbol *symbol = &g_array_index(kernel->symbols, image_symbol, i);
        if (g_pattern_match_simple("multiboot?_header", symbol->name))
            symbol->is_data = symbol->is_object = true;
    }
}

static bool describe(image *kernel, G_GNUC_UNUSED GError **error)
{
    kernel->version = xen_version(kernel);
    bound_constants(kernel);
    mark_boot_headers(kernel);
    return true;
}

static void mark_data_unless_replacement(image_section *section)
{
    if (!section->replacement)
        section_mark_data(section);
}

/* xen.efi has one section for the code and the data that only boot needs. */
static void bound_boot_code(image *kernel)
{
    const uint64_t start = symbol_address(kernel, "_einittext"), end = symbol_address(kernel, "__init_end");
    if (!start || !section_named(kernel, ".init"))
        return;
    sections_mark(kernel, start, end, mark_data_unless_replacement);
    for (guint i = 0; i < kernel->symbols->len; i++) {
        image_symbol *symbol = &g_array_index(kernel->symbols, image_symbol, i);
        symbol->is_data |=
            symbol->address > start && symbol->address < end && !image_holds_code(kernel, symbol->address, 1);
    }
}

static bool read_edits(image *kernel, GArray *edits, GError **error)
{
    if (!xen_alternatives_read(kernel, edits, error))
        return false;
    bound_boot_code(kernel);
    thunk_edits_read(kernel, edits);
    xen_thunk_calls_read(kernel, edits);
    return true;
}

/* Xen has a table for each kind of trap. It goes on after the first two: "run a function" and "warn". */
static bool read_warnings(image *kernel, GError **error)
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

static bool feature_always_set(uint64_t number)
{
    return number == XEN_FEATURE_ALWAYS;
}

/* Each further CPU gets a copy of the table, which cpu_smpboot_alloc makes; that may be inlined. */
static const image_boot BOOT = {
    .stack = "cpu0_stack",
    .steps = (const image_boot_step[]){{"init_idt_traps", false},
                                       {"load_system_tables", false},
                                       {"trap_init", false},
                                       {"smp_prepare_cpus", true},
                                       {NULL, false}},
    .bystanders = (const char *const[]){"open_softirq", "percpu_traps_init", "cpu_init", "cpu_smpboot_alloc",
                                        "cpu_smpboot_callback", "register_cpu_notifier",
                                        "mtrr_aps_sync_begin", "print_cpu_info", "set_nr_sockets", "_xzalloc",
                                        "set_cpu_sibling_map", "*APIC*", "printk", NULL},
};

const image_reader XEN_READER = {
    .family = "xen",
    .maps_itself = true,
    .recognises = is_xen,
    .symbol_fits = symbol_fits,
    .describe = describe,
    .read_edits = read_edits,
    .read_warnings = read_warnings,
    .feature_always_set = feature_always_set,
    .member_offset = xen_member_offset,
    .boot = &BOOT,
};
