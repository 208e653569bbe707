/* Words of memory in the kernel's own terms. */
#pragma once

#include "check/proof/footprint.h"

/* For a variable that was loaded from memory: C's name for that word, by the image's types if it has them,
 * and else by symbols and offsets. NULL for any other term. The segment owns the text. */
const char *word_name(segment *seg, term variable);
/* Likewise, for a fixed or a per-CPU word. */
const char *word_name_at(const segment *seg, named_word word);
