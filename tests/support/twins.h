/* Random expressions, each built twice: as a term, which folds, and in Z3, exactly as written. */
#pragma once

#include "smt/solver/translate.h"

typedef struct {
    term ours;
    Z3_ast theirs;
} twin;

enum { TWIN_VARIABLES = 6, MOST_TWINS = 512 };

typedef struct {
    GRand *random;
    term_store *store;
    Z3_context z3;  /* one that does not count references */
    unsigned width; /* the commonest */
    bool with_products;
    twin all[MOST_TWINS]; /* the variables come first */
    size_t count;
} twins;

/* Fills in `all` and `count`. */
void twins_grow(twins *family);
