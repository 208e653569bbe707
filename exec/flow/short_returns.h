/* The instructions whose opcode is the one byte CA, CB or CF: the far returns and the IRETs. */
#pragma once

#include "exec/isa/instruction.h"
#include "image/image.h"

/* Calls `found` for each. One byte proves little, so only those count that decoding from their symbol reaches
 * without a fault. A symbol of data counts in a section of code. */
void short_returns_find(const image *kernel, void (*found)(void *context, const instruction *decoded),
                        void *context);

/* True of such an instruction if that sweep is out of step there, as after data among the code. */
bool short_return_is_missed(const image *kernel, const instruction *decoded);
