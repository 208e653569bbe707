#include "image/linux/exceptions.h"

#include "image/fixup.h"
#include "image/symbols/symbol.h"
#include "image/symbols/table.h"

enum { ENTRY_SIZE = 12, TARGET_AT = 4, HANDLER_AT = 8, EX_TYPE_DEFAULT = 1, EX_TYPE_ERETU = 21 };

/* Before 5.16 the last word points at a handler, and since then it is a type. No small number points at code.
 */
static image_fixup fixup_of(const image_table *table, uint64_t at, uint64_t default_handler)
{
    const uint64_t type = load_unsigned(table->bytes + at + HANDLER_AT, 4);
    const bool is_plain = type == EX_TYPE_DEFAULT || table_target(table, at + HANDLER_AT) == default_handler;
    return (image_fixup){table_target(table, at), table_target(table, at + TARGET_AT),
                         is_plain                ? FIXUP_PLAIN
                         : type == EX_TYPE_ERETU ? FIXUP_REENTERS
                                                 : FIXUP_OTHER};
}

/* A table in another layout, as before 4.6, gives no entry that a proof could rest on. */
bool linux_fixups_read(image *kernel, GError **error)
{
    image_table table;
    if (!table_find(kernel, "__ex_table", "__start___ex_table", "__stop___ex_table", &table, error))
        return false;
    kernel->fixups = table.present ? arena_array(kernel->pool, sizeof(image_fixup)) : NULL;
    const uint64_t default_handler = symbol_address(kernel, "ex_handler_default");
    for (uint64_t at = 0; at < table.size && table.size % ENTRY_SIZE == 0; at += ENTRY_SIZE) {
        const image_fixup read = fixup_of(&table, at, default_handler);
        g_array_append_val(kernel->fixups, read);
    }
    return true;
}
