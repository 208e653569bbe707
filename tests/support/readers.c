/* Test programs read images as exitproof does. */
#include "cli/readers.h"

__attribute__((constructor)) static void register_readers(void)
{
    readers_register();
}
