#include "image/linux/paravirt_table.h"

#include "image/format/section.h"
#include "image/linux/edits.h"
#include "image/linux/paravirt_inline.h"
#include "image/linux/version.h"
#include "image/patch/index.h"
#include "image/symbols/symbol.h"
#include "image/symbols/table.h"

/* An entry is the site's address, the number of the operation and the site's length. */
enum { ENTRY_SIZE = 16, OPERATION_AT = 8, LENGTH_AT = 9, OPERATION_COUNT = 256 };

static edit entry_at(const image_table *table, uint64_t at)
{
    return (edit){.address = load_unsigned(table->bytes + at, 8), .length = table->bytes[at + LENGTH_AT]};
}

/* Before 4.20 the numbers run through several objects, whose sizes the image need not tell. But the sites
 * that are a plain branch through a slot show which it is. */
static bool learn_slots(const image *kernel, const image_table *table, uint64_t *slots, GError **error)
{
    for (uint64_t at = 0; at < table->size; at += ENTRY_SIZE) {
        const edit site = entry_at(table, at);
        const uint64_t slot = paravirt_slot_used(kernel, &site);
        uint64_t *known = &slots[table->bytes[at + OPERATION_AT]];
        if (slot && *known && slot != *known)
            return fail(error, "the table %s gives two operations one number, at %#lx", table->name,
                        site.address);
        *known = slot ? slot : *known;
    }
    return true;
}

static bool find_slots(const image *kernel, const image_table *table, uint64_t *slots, GError **error)
{
    const uint64_t first = symbol_address(kernel, "pv_ops");
    for (size_t i = 0; first && i < OPERATION_COUNT; i++)
        slots[i] = first + i * sizeof(uint64_t);
    if (first)
        return true;
    return image_symbol_named(kernel, "pv_cpu_ops") ? learn_slots(kernel, table, slots, error)
                                                    : linux_fail_for_symbol("pv_ops", error);
}

bool paravirt_table_read(image *kernel, GArray *edits, GError **error)
{
    image_table table;
    if (!table_find(kernel, ".parainstructions", "__parainstructions", "__parainstructions_end", &table,
                    error))
        return false;
    /* The padding comes before an entry, so the last has none. */
    const bool is_unpadded = table.size % ENTRY_SIZE >= LENGTH_AT + 1;
    if (!is_unpadded && !table_check_entry_size(&table, ENTRY_SIZE, error))
        return false;
    uint64_t slots[OPERATION_COUNT] = {0};
    if (table.size && !find_slots(kernel, &table, slots, error))
        return false;
    const bool inlines = table.size && paravirt_inline_prepare(kernel);
    for (uint64_t at = 0; at < table.size; at += ENTRY_SIZE) {
        edit entry = entry_at(&table, at);
        entry.kind = inlines ? &EDIT_PARAVIRT_INLINE : &EDIT_PARAVIRT;
        entry.operand = slots[table.bytes[at + OPERATION_AT]];
        if (!edit_add(kernel, edits, entry, table.name, error))
            return false;
    }
    return true;
}
