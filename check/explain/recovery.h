/* Terms back into expressions: what expression_of_term's two halves share. */
#pragma once

#include "spec/language/expression_tree.h"

typedef struct {
    arena *pool;
    unsigned budget; /* terms share parts and text cannot, so past this many the rest is only named */
} recovery;

const expression *recover_truth(recovery *work, term truth);
const expression *recover_word(recovery *work, term word); /* zero-extended to 64 bits */
const expression *recover_number(recovery *work, uint64_t value);
const expression *recover_binary(recovery *work, expression_kind kind, const expression *left,
                                 const expression *right);
/* A name that stands for a term which is too large to print, or has no spelling in C. */
const expression *recover_opaque(recovery *work, term any);
/* A mask for this word: by flag names if the word is RFLAGS. */
const expression *recover_mask(recovery *work, term word, uint64_t mask);
