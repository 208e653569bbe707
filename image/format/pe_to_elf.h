/* A kernel that is linked as a PE file, such as xen.efi, is read as the ELF file with the same contents. */
#pragma once

#include "base/error.h"

GBytes *pe_to_elf(GBytes *file, GError **error);
