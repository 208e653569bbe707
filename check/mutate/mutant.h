/* The faults that are planted in one instruction. */
#pragma once

#include "exec/flow/code.h"

/* Appends an alteration for each. All keep the instruction's length. */
void mutants_of(const instruction *original, GArray *alterations);
/* "removed", or the new instruction. The caller frees it. */
char *mutant_describe(const alteration *change);
