/* The compilers' thunks for RET and for indirect branches. */
#pragma once

#include "image/patch/thunk_set.h"
#include "image/private.h"

uint64_t thunk_address(const image *kernel, unsigned number); /* 0 if there is none */
/* Lists every form of the indirect ones, and appends edits that show the compiler's as what they stand for.
 */
void thunk_edits_read(image *kernel, GArray *edits);
