#include "image/fixup.h"

#include "image/private.h"

bool image_has_fixups(const image *kernel)
{
    return kernel->fixups;
}

const image_fixup *image_fixups(const image *kernel, size_t *count)
{
    *count = kernel->fixups ? kernel->fixups->len : 0;
    return *count ? &g_array_index(kernel->fixups, image_fixup, 0) : NULL;
}

/* The kernel bisects, so an entry that is out of order may hide another. */
const image_fixup *image_fixup_at(const image *kernel, uint64_t address)
{
    size_t count = 0, first = 0;
    const image_fixup *all = image_fixups(kernel, &count);
    while (first < count && all[first].address < address)
        first++;
    for (size_t later = first + 1; later < count; later++) {
        if (all[later].address <= address)
            return NULL;
    }
    return first < count && all[first].address == address ? &all[first] : NULL;
}
