/* The faults that are planted in one instruction. */
#pragma once

#include "base/list.h"
#include "exec/flow/code.h"

typedef LIST(alteration) alteration_list;

/* Appends an alteration for each. All keep the instruction's length. */
void mutants_of(arena *pool, const instruction *original, alteration_list *alterations);
/* "removed", or the new instruction. The caller frees it. */
char *mutant_describe(const alteration *change);
