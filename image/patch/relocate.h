/* The relative operands of a replacement, moved to its site. */
#pragma once

#include "image/patch/edit.h"
#include "image/patch/encoding.h"
#include "image/private.h"

/* False if the displacement no longer fits its field. */
bool relocate_field(uint8_t *field, unsigned size, uint64_t distance);
/* The window is a jump with a 32-bit displacement. False if its target is too far. */
bool relocate_shorten_jump(code_window jump);

/* What else a kernel does to an instruction that has been relocated. Returns NULL, or why it would not do
 * that. */
typedef const char *relocation_rule(const image *kernel, const edit *alternative, code_window instruction,
                                    uint64_t target);
/* Relocates each instruction with an operand relative to something outside the replacement. */
const char *relocate_each(const image *kernel, const edit *alternative, code_window code,
                          relocation_rule *rule);
