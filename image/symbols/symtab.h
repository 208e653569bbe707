/* The ELF symbol table. */
#pragma once

#include "image/private.h"

bool symtab_read(image *kernel, GError **error);
