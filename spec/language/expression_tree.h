/* The inside of an expression, for code that walks or builds one. Every value is an unsigned 64-bit number.
 */
#pragma once

#include "spec/language/expression.h"

enum {
    EXPRESSION_NESTING_LIMIT = 256, /* of parentheses, unary operators and `?:` */
    EXPRESSION_DEPTH_LIMIT = 4096,  /* of the tree, which a chain such as `a && b && c` deepens too */
};

typedef enum {
    EXPRESSION_NUMBER,    /* `value`; a mask also has its `name` */
    EXPRESSION_FIELD,     /* `value` is the field; CS and SS mean the low 16 bits */
    EXPRESSION_FLAG,      /* `value` is the bit's number in the frame's RFLAGS; 1 or 0 */
    EXPRESSION_VA_BITS,   /* 48 or 57 */
    EXPRESSION_NAME,      /* an open `name` */
    EXPRESSION_CANONICAL, /* one operand from here on; `value` is the width, or 0 for the machine's */
    EXPRESSION_LOAD,
    EXPRESSION_NOT,
    EXPRESSION_COMPLEMENT,
    EXPRESSION_NEGATE,
    EXPRESSION_MULTIPLY,  /* two operands from here on */
    EXPRESSION_DIVIDE,    /* x / 0 has every bit set */
    EXPRESSION_REMAINDER, /* x % 0 is x */
    EXPRESSION_ADD,
    EXPRESSION_SUBTRACT,
    EXPRESSION_SHIFT_LEFT, /* a shift by 64 or more gives 0 */
    EXPRESSION_SHIFT_RIGHT,
    EXPRESSION_LESS,
    EXPRESSION_LESS_EQUAL,
    EXPRESSION_GREATER,
    EXPRESSION_GREATER_EQUAL,
    EXPRESSION_EQUAL,
    EXPRESSION_NOT_EQUAL,
    EXPRESSION_BIT_AND,
    EXPRESSION_BIT_XOR,
    EXPRESSION_BIT_OR,
    EXPRESSION_AND,
    EXPRESSION_OR,
    EXPRESSION_CONDITIONAL, /* three operands */
} expression_kind;

struct expression {
    expression_kind kind;
    const expression *operand[3]; /* NULL where there is none */
    uint64_t value;
    const char *name; /* set for every leaf but a plain number */
    bool decimal;     /* how a number prints */
    unsigned depth;   /* 1 for a leaf */
};

expression *expression_leaf(arena *pool, expression_kind kind, uint64_t value, const char *name);
expression *expression_new(arena *pool, expression_kind kind, const expression *first,
                           const expression *second, const expression *third);

const char *expression_symbol(expression_kind kind);  /* C's spelling of a unary or binary operator */
unsigned expression_precedence(expression_kind kind); /* 1 for `?:`; higher binds tighter */
bool expression_is_truth(const expression *tree);     /* its value can only be 1 or 0 */

/* The leaf for a field, a flag, a mask or VA_BITS; NULL for any other name. */
const expression *expression_of_name(arena *pool, const char *name);
const char *expression_nearest_name(arena *pool, const char *name);
const expression *expression_flag_mask(arena *pool, unsigned bit); /* NULL where flag_name is */
