/* Guessing where the code around an instruction begins. */
#pragma once

#include "image/image.h"

/* The first of the instructions that run straight on into the one at `address`. */
uint64_t code_block_start(const image *kernel, uint64_t address);
uint64_t code_function_start(const image *kernel, uint64_t address);
/* The same, but behind any label inside a function, and any local one that code runs into. */
uint64_t code_function_entry(const image *kernel, uint64_t address);
