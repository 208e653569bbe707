/* The input is a kernel's read-only data. */
#include "image/linux/kallsyms.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const image_section text = {.address = 0xffffffff80000000, .size = 1 << 20};
    const image_section constants = {.address = text.address + text.size / 2, .size = size, .bytes = data};
    g_autoptr(arena) pool = arena_new();
    GArray *symbols = arena_array(pool, sizeof(image_symbol));
    const bool found = kallsyms_read(pool, &constants, &text, symbols, NULL);
    g_assert(found == (symbols->len > 0));
    for (guint i = 1; i < symbols->len; i++) {
        const image_symbol *symbol = &g_array_index(symbols, image_symbol, i);
        g_assert(*symbol->name && symbol[-1].address <= symbol->address);
    }
    return 0;
}
