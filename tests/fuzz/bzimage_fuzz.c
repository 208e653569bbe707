/* The input is a bzImage, a package, a PE file or a compressed file. */
#include "image/format/pe.h"
#include "image/format/pe_to_elf.h"
#include "image/format/unpack.h"

#include <stdint.h>

enum { LIMIT = 1 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    g_autoptr(GError) error = NULL;
    g_autofree char *member = NULL;
    g_autoptr(GBytes) elf = unpack(file, LIMIT, &member, &error);
    g_assert(elf ? !error && g_bytes_get_size(elf) <= MAX(size, LIMIT) : error != NULL);
    if (elf && is_pe(elf))
        g_bytes_unref(pe_to_elf(elf, NULL));
    return 0;
}
