/* A program, assembled and linked. */
#pragma once

#include "exec/isa/instruction.h"
#include "tests/generator/program.h"

typedef struct {
    uint64_t text, globals; /* the entry comes first in the text */
    GBytes *loaded;         /* from `text` on, read-only data included */
    GHashTable *decoded;
} binary;

/* Writes kernel.s, kernel.profile and kernel.elf in the folder. The second binary is the same program at
 * other addresses. */
void binary_build(const program *kernel, const char *folder, binary *first, binary *second);
void binary_clear(binary *linked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(binary, binary_clear)

/* NULL if there is none. */
const instruction *binary_instruction(const binary *linked, uint64_t address);
