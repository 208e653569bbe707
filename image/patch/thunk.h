/* The compilers' thunks for RET and for indirect branches, shown as what they stand for. */
#pragma once

#include "image/private.h"

enum { RETURN_THUNK = 16 }; /* the others have the numbers of their registers */

uint64_t thunk_address(const image *kernel, unsigned number); /* 0 if there is none */
/* Appends an edit for the body of each. */
void thunk_edits_read(image *kernel, GArray *edits);
