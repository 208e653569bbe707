/* Finding the instructions that name an address, in code that is too large to decode whole. */
#pragma once

#include "check/infer/boot_data.h"

/* Those in the section whose 32-bit operand, absolute or relative, is an address among the bytes. */
address_list operand_scan(arena *pool, const image *kernel, const image_section *section, extent bytes);
