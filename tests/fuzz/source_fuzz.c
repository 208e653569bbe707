/* The input is a C file. */
#include "frama/source/source.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(arena) pool = arena_new();
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    const GPtrArray *items = source_parse(pool, "input", text);
    for (unsigned i = 0; i < items->len; i++) {
        const item *each = items->pdata[i];
        g_assert(each->name && each->text && each->line > 0);
    }
    return 0;
}
