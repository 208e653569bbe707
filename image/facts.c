/* What an open image says of itself. */
#include "image/reader.h"

const char *image_path(const image *kernel)
{
    return kernel->path;
}

const char *image_member(const image *kernel)
{
    return kernel->member;
}

const char *image_version(const image *kernel)
{
    return kernel->version;
}

const uint8_t *image_elf(const image *kernel, size_t *size)
{
    return g_bytes_get_data(kernel->file, size);
}

void image_assume(image *kernel, const premise *taken)
{
    if (!g_ptr_array_find(kernel->assumptions, taken, NULL))
        g_ptr_array_add(kernel->assumptions, (void *)taken);
}

const premise *const *image_assumptions(const image *kernel)
{
    return (const premise *const *)kernel->assumptions->pdata;
}

const image_boot *image_boot_of(const image *kernel)
{
    return kernel->boot ? kernel->boot : kernel->reader->boot;
}

const char *image_family(const image *kernel)
{
    return kernel->reader->family;
}
