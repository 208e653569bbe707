/* What reports say of an instruction. No verdict rests on it. */
#pragma once

#include "exec/isa/instruction.h"

/* In AT&T syntax, as objdump would print it. The caller frees it. */
char *instruction_text(const instruction *decoded);
/* Whether the manuals call it serialising, which is what makes an instruction costly on an exit path. */
bool instruction_serialises(const instruction *decoded);
