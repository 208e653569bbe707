/* A test of one of the kernel's variables, in a form that does not depend on how it was compiled. */
#pragma once

#include "check/segment/segment.h"

/* Gives the truth variable of that name. */
typedef term (*variable_namer)(const void *context, const char *name);

/* The atom, over truths such as `mode:3` (a bit), `mode:0-31` (a field is not zero) and `mode:0-31>=2`. NULL
 * if it tests anything but one variable that has a symbol. */
term variable_test(const segment *seg, term atom, variable_namer named, const void *context);
/* The length of the symbol in such a name. */
size_t variable_symbol_length(const char *name);
/* True if both names bound one field, and the first implies the second. */
bool variable_bound_implies(const char *name, const char *other);
/* The bits of the word that turn the atom, each alone from zero. */
uint64_t variable_turning_bits(term atom, term word);
