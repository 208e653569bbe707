/* Inside smt/: making terms without folding them, and the meaning of each operator on numbers. */
#pragma once

#include "smt/term/term.h"

/* The one term with these parts; a constant if all its bits are known. */
term store_term(term_op op, unsigned width, term a, term b, term c, uint64_t value);

/* A lossy memory of results, by up to three terms. NULL stands for none. */
term store_recall(term a, term b, term c);
void store_remember(term a, term b, term c, term result);

/* The value of `shape` when its operands have these values. Not for constants and variables. */
uint64_t operator_value(term shape, uint64_t a, uint64_t b, uint64_t c);
/* Fills in `zeros` and `ones` from the operands. */
void operator_known_bits(struct term *shape);

/* True for a small tree of ITEs whose leaves are nearly all constants. An operation with a constant is pushed
 * into such a tree; pushing it into every ITE would make the decision diagrams exponential. */
bool term_is_choice(term a);
/* The same operation as `shape` on other operands, folded. */
term term_rebuild(term shape, const term operand[3]);

/* A walk over the parts of a term, which ends when the next begins. */
uint32_t store_begin_walk(term_store *store);
/* True the first time. */
static inline bool store_visit(uint32_t walk, term a)
{
    const bool is_new = a->walk != walk;
    ((struct term *)a)->walk = walk;
    return is_new;
}
