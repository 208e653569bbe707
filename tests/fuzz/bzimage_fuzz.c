/* The input is a bzImage or a compressed file. */
#include "image/format/unpack.h"

#include <stdint.h>

enum { LIMIT = 1 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) elf = unpack(file, LIMIT, &error);
    g_assert(elf ? !error && g_bytes_get_size(elf) <= MAX(size, LIMIT) : error != NULL);
    return 0;
}
