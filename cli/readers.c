#include "cli/readers.h"

#include "image/details/digest.h"
#include "image/linux/reader.h"
#include "image/xen/reader.h"

void readers_register(void)
{
    static const image_reader *const readers[] = {&LINUX_READER, &XEN_READER, &PLAIN_READER, NULL};
    image_register(readers, digest_start);
}
