/* Terms: truth values and bit-vectors of up to 64 bits.
 *
 * Equal terms are the same pointer, and every constructor folds what it can, so most questions never reach
 * the solver. A truth value is a reduced, ordered decision diagram over atoms (comparisons and variables):
 * the conditions of two paths that rejoin cancel exactly. A store is for one thread at a time. */
#pragma once

#include "base/list.h"

typedef struct term_store term_store;
typedef const struct term *term;
typedef LIST(term) term_list;

typedef enum {
    OP_CONSTANT,
    OP_VARIABLE,
    OP_DECISION, /* a truth value: operand 0 is an atom, then the values when it holds and when it does not */
    OP_EQUAL,    /* atoms, with truth variables; they occur only under a decision */
    OP_BELOW,
    OP_LESS,
    OP_ITE,
    OP_EXTRACT, /* `value` is the lowest bit */
    OP_CONCAT,
    OP_SIGN_EXTEND,
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SHL, /* shifts and divisions are total, as in SMT-LIB */
    OP_SHR,
    OP_SAR,
    OP_UDIV,
    OP_UREM,
    OP_SDIV,
    OP_SREM,
    OP_UMULH, /* the upper half of the double-width product */
    OP_SMULH,
} term_op;

struct term {
    term_store *store;
    term operand[3];
    uint64_t value;       /* of a constant; of a truth variable, whether it is local */
    uint64_t zeros, ones; /* bits known to be clear and to be set */
    const char *name;     /* of a variable; need not be unique */
    uint32_t id;          /* dense, in order of creation */
    uint32_t tags;        /* the union of the tags of its variables */
    uint32_t uses;        /* how many terms have it as an operand */
    uint32_t layer;       /* the id of the first term in its layer */
    uint32_t first_user;  /* the store's: 1 + the id of the first term that had it as its youngest operand */
    uint32_t walk;        /* the store's: the last walk that met it */
    term_op op;
    unsigned width; /* 0 for a truth value */
};

term_store *term_store_new(void);
void term_store_free(term_store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(term_store, term_store_free)
size_t term_store_size(const term_store *store);
/* No two stores of a process have the same, though they may have one address in turn. */
size_t term_store_serial(const term_store *store);
/* True once the store has outgrown its limit. The executor then stops, and the solver answers unknown. */
bool term_store_exhausted(const term_store *store);

/* Puts the atoms that are made from now on above all older ones in the decision diagrams, and among
 * themselves in the order of their making. That suits a tangle of branches. Without it each atom is a layer
 * of its own. */
void term_begin_layer(term_store *store);
/* The term's store owns the list's memory. */
void term_list_add(term_list *list, term a);

/* Truth values */
term term_truth(term_store *store, bool value);
term term_not(term a);
term term_and(term a, term b);
term term_or(term a, term b);
term term_implies(term a, term b);
/* False only if their conjunction folds to false. It makes no term, and stops at the first way to hold. */
bool term_may_meet(term a, term b);
term term_ite(term condition, term then, term otherwise); /* of truth values or of bit-vectors */
term term_equal(term a, term b);                          /* likewise */
term term_below(term a, term b);                          /* unsigned */
term term_less(term a, term b);                           /* signed */
term term_is(term a, uint64_t value);
term term_bit(term a, unsigned index);
static inline bool term_is_true(term a)
{
    return a->op == OP_CONSTANT && !a->width && a->value;
}
static inline bool term_is_false(term a)
{
    return a->op == OP_CONSTANT && !a->width && !a->value;
}
/* False, but not to the folding: an ITE on it keeps the arm that is never taken. */
term term_never(term_store *store);
/* A truth value that agrees with `a` wherever `care` holds, and is often smaller. */
term term_given(term a, term care);

/* Bit-vectors */
term term_constant(term_store *store, unsigned width, uint64_t value);
term term_like(term a, uint64_t value); /* a constant of a's width */
static inline bool term_is_constant(term a)
{
    return a->op == OP_CONSTANT;
}
/* A new variable each time. Width 0 gives a truth value. `name` is copied. Tags mean what the caller likes.
 */
term term_variable(term_store *store, unsigned width, const char *name, uint32_t tags);
/* A new truth variable that decides one branch, and is ordered among the atoms of its time. */
term term_local_truth(term_store *store, const char *name, uint32_t tags);
term term_binary(term_op op, term a, term b); /* OP_ADD to OP_SMULH, on equal widths */
term term_with(term_op op, term a, uint64_t b);
term term_complement(term a);
term term_extract(term a, unsigned low, unsigned width);
term term_concat(term high, term low);
term term_resize(term a, unsigned width); /* truncates or zero-extends */
term term_sign_extend(term a, unsigned width);
term term_from_truth(term a, unsigned width); /* 1 or 0 */
static inline uint64_t term_mask(unsigned width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}
/* A constant addend is kept outermost. These split it off, and it is 0 if there is none. */
static inline term term_base(term a)
{
    return a->op == OP_ADD && term_is_constant(a->operand[1]) ? a->operand[0] : a;
}
static inline uint64_t term_offset(term a)
{
    return term_base(a) == a ? 0 : a->operand[1]->value;
}
