#include "image/linux/tables.h"

#include "image/format/section.h"
#include "image/linux/edits.h"
#include "image/linux/entry_area.h"
#include "image/linux/paravirt_table.h"
#include "image/linux/version.h"
#include "image/patch/encoding.h"
#include "image/patch/index.h"
#include "image/symbols/symbol.h"
#include "image/symbols/table.h"

enum { ENDBR_SIZE = 4, MOVABS_SIZE = 10, TRAMPOLINE_SIZE = 8, KEY_FLAGS = 3, ABSOLUTE_LABEL_SIZE = 24 };
enum { READ_AHEAD = 64 }; /* bytes of a table */

/* Fills in the edit for the entry at this offset. One of length 0 changes nothing. */
typedef void entry_reader(const image *kernel, const image_table *table, uint64_t at, edit *entry);

typedef struct {
    const char *section, *start, *stop;
    size_t entry_size;
    const edit_kind *kind;
    entry_reader *read;
    const char *user; /* a function that only a kernel with this table has */
} table_form;

/* The size of the branch or NOP that a table lists. Anything else there leaves its site unsupported. */
static uint8_t branch_size(const image *kernel, uint64_t address)
{
    size_t available = 0;
    const uint8_t *bytes = image_bytes(kernel, address, &available);
    if (available >= BRANCH_SIZE && (bytes[0] == OPCODE_JUMP || bytes[0] == OPCODE_CALL))
        return BRANCH_SIZE; /* nearly all are, and decoding a hundred thousand takes time */
    const unsigned length = encoding_shape(bytes, available).length;
    return (uint8_t)MAX(length, 1);
}

/* A table's sites are far apart, and each would be a miss of the cache. */
static void look_ahead(const image *kernel, const image_table *table, uint64_t at, bool is_relative)
{
    at += READ_AHEAD;
    if (at + sizeof(uint64_t) <= table->size)
        __builtin_prefetch(image_span(
            kernel, is_relative ? table_target(table, at) : load_unsigned(table->bytes + at, 8), 1));
}

static void read_branch(const image *kernel, const image_table *table, uint64_t at, edit *entry)
{
    look_ahead(kernel, table, at, true);
    entry->address = table_target(table, at);
    entry->length = branch_size(kernel, entry->address);
}

static void read_jump_label(const image *kernel, const image_table *table, uint64_t at, edit *entry)
{
    read_branch(kernel, table, at, entry);
    entry->operand = table_target(table, at + 4);
    entry->key = (table->address + at + 8 + load_unsigned(table->bytes + at + 8, 8)) & ~(uint64_t)KEY_FLAGS;
}

static void read_absolute_jump_label(const image *kernel, const image_table *table, uint64_t at, edit *entry)
{
    entry->address = load_unsigned(table->bytes + at, 8);
    entry->length = branch_size(kernel, entry->address);
    entry->operand = load_unsigned(table->bytes + at + 8, 8);
    entry->key = load_unsigned(table->bytes + at + 16, 8) & ~(uint64_t)KEY_FLAGS;
}

static void read_seal(const image *kernel, const image_table *table, uint64_t at, edit *entry)
{
    entry->address = table_target(table, at);
    const uint8_t *bytes = image_span(kernel, entry->address, ENDBR_SIZE);
    entry->length = !bytes || memcmp(bytes, "\xf3\x0f\x1e\xfa", ENDBR_SIZE) == 0 ? ENDBR_SIZE : 0;
}

/* The build may have made the call a NOP already, and zeroes the entries of functions that it dropped. */
static void read_fentry(const image *kernel, const image_table *table, uint64_t at, edit *entry)
{
    look_ahead(kernel, table, at, false);
    entry->address = load_unsigned(table->bytes + at, 8);
    const uint8_t *bytes = entry->address ? image_span(kernel, entry->address, BRANCH_SIZE) : NULL;
    entry->length = entry->address && (!bytes || bytes[0] == OPCODE_CALL) ? BRANCH_SIZE : 0;
}

/* A run-time constant's entry points at an immediate. The site is the instruction that holds it, or the first
 * before it that cannot be decoded. */
static void read_runtime_constant(const image *kernel, const image_table *table, uint64_t at, edit *entry)
{
    const uint64_t immediate = table_target(table, at);
    if (entry->kind == &EDIT_RUNTIME_POINTER) {
        entry->address = immediate + sizeof(uint64_t) - MOVABS_SIZE;
        entry->length = MOVABS_SIZE;
        return;
    }
    const image_symbol *function = image_symbol_before(kernel, immediate);
    entry->address = function ? function->address : immediate;
    for (;; entry->address += entry->length) {
        size_t available = 0;
        const uint8_t *bytes = image_bytes(kernel, entry->address, &available);
        const unsigned length = encoding_shape(bytes, available).length;
        entry->length = (uint8_t)MAX(length, 1);
        if (length == 0 || immediate - entry->address < length)
            return;
    }
}

static bool read_table(image *kernel, const table_form *form, GArray *edits, GError **error)
{
    image_table table;
    if (!table_find(kernel, form->section, form->start, form->stop, &table, error) ||
        !table_check_entry_size(&table, form->entry_size, error))
        return false;
    if (!table.present && form->user && image_symbol_named(kernel, form->user))
        return linux_fail_for_symbol(form->start, error);
    for (uint64_t at = 0; at < table.size; at += form->entry_size) {
        edit entry = {.kind = form->kind};
        form->read(kernel, &table, at, &entry);
        if (!edit_add(kernel, edits, entry, table.name, error))
            return false;
    }
    return true;
}

/* Before 4.20 an entry is three whole addresses. Two relative ones, read as one, do not point at code. */
static bool read_jump_labels(image *kernel, GArray *edits, GError **error)
{
    table_form form = {NULL,
                       "__start___jump_table",
                       "__stop___jump_table",
                       16,
                       &EDIT_JUMP_LABEL,
                       read_jump_label,
                       "arch_jump_label_transform"};
    image_table table;
    if (!table_find(kernel, NULL, form.start, form.stop, &table, error))
        return false;
    if (table.size >= ABSOLUTE_LABEL_SIZE && image_holds_code(kernel, load_unsigned(table.bytes, 8), 1)) {
        form.entry_size = ABSOLUTE_LABEL_SIZE;
        form.read = read_absolute_jump_label;
    }
    return read_table(kernel, &form, edits, error);
}

static bool read_runtime_constants(image *kernel, const char *name, GArray *edits, GError **error)
{
    const table_form form = {.section = name,
                             .start = arena_printf(kernel->pool, "__start_%s", name),
                             .stop = arena_printf(kernel->pool, "__stop_%s", name),
                             .entry_size = 4,
                             .kind = g_str_has_prefix(name, "runtime_ptr_") ? &EDIT_RUNTIME_POINTER
                                                                            : &EDIT_RUNTIME_VALUE,
                             .read = read_runtime_constant};
    return read_table(kernel, &form, edits, error);
}

/* In 5.10 a trampoline is its jump alone, and the fix-ups follow the last one at once. */
static bool add_trampoline(const image *kernel, const image_symbol *symbol, GArray *edits, GError **error)
{
    g_autofree char *key = g_strconcat("__SCK__", symbol->name + strlen("__SCT__"), NULL);
    const bool is_cut = symbol_address(kernel, "__static_call_text_end") == symbol->address + BRANCH_SIZE;
    const edit entry = {.kind = &EDIT_TRAMPOLINE,
                        .address = symbol->address,
                        .length = is_cut ? BRANCH_SIZE : TRAMPOLINE_SIZE,
                        .operand = symbol_address(kernel, key)};
    return edit_add(kernel, edits, entry, symbol->name, error);
}

/* What no one table lists, but symbols mark. */
static bool read_marked(image *kernel, GArray *edits, GError **error)
{
    size_t count = 0;
    const image_symbol *symbols = image_symbols(kernel, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = symbols[i].name;
        if (name[0] != '_' || name[1] != '_' || g_ascii_tolower(name[2]) != 's')
            continue;
        if (g_str_has_prefix(name, "__SCT__") && !add_trampoline(kernel, &symbols[i], edits, error))
            return false;
        if (!kernel->has_section_headers && g_str_has_prefix(name, "__start_runtime_") &&
            !read_runtime_constants(kernel, name + strlen("__start_"), edits, error))
            return false;
    }
    const edit early_iret = {.kind = &EDIT_XEN_JUMP,
                             .address = symbol_address(kernel, "early_xen_iret_patch"),
                             .length = BRANCH_SIZE,
                             .operand = symbol_address(kernel, "xen_iret")};
    return !early_iret.address || edit_add(kernel, edits, early_iret, "early_xen_iret_patch", error);
}

static void state_assumptions(image *kernel)
{
    static const struct {
        const char *symbol;
        premise taken;
    } assumptions[] = {
        {"paravirt_set_cap",
         {"native-paravirt",
          "outside Xen PV, pv_ops keeps its initial functions, but for locks, remote TLB flushes, page-table "
          "freeing, halting, I/O delay, loading GS and the empty hooks",
          "paravirt calls", "These are the operations that guests of KVM, Hyper-V, VMware and TDX replace."}},
        {"cfi_rewrite_callers",
         {"cfi-checks", "the forms that boot gives to CFI checks act as the compiled one does",
          "indirect calls", "Each form either traps or goes on to the same callee."}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(assumptions); i++)
        if (image_symbol_named(kernel, assumptions[i].symbol))
            image_assume(kernel, &assumptions[i].taken);
}

bool linux_tables_read(image *kernel, GArray *edits, GError **error)
{
    /* In the order in which the kernel applies them. */
    static const table_form forms[] = {
        {".retpoline_sites", "__retpoline_sites", "__retpoline_sites_end", 4, &EDIT_RETPOLINE, read_branch,
         NULL},
        {".return_sites", "__return_sites", "__return_sites_end", 4, &EDIT_RETURN, read_branch, NULL},
        {".ibt_endbr_seal", "__ibt_endbr_seal", "__ibt_endbr_seal_end", 4, &EDIT_NOP, read_seal, NULL},
        {NULL, "__start_mcount_loc", "__stop_mcount_loc", 8, &EDIT_NOP, read_fentry, NULL},
        {NULL, "__start_static_call_sites", "__stop_static_call_sites", 8, &EDIT_STATIC_CALL, read_branch,
         NULL},
    };
    if (!paravirt_table_read(kernel, edits, error) || !read_jump_labels(kernel, edits, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (!read_table(kernel, &forms[i], edits, error))
            return false;
    for (guint i = 0; i < kernel->sections->len; i++) {
        const char *name = g_array_index(kernel->sections, image_section, i).name;
        if (g_str_has_prefix(name, "runtime_") && !read_runtime_constants(kernel, name, edits, error))
            return false;
    }
    state_assumptions(kernel);
    return read_marked(kernel, edits, error) && entry_area_read(kernel, edits, error);
}
