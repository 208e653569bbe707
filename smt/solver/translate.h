/* Inside smt/: terms as Z3 sees them. */
#pragma once

#include "smt/term/model.h"

#include <z3.h>

/* Holds a reference to each Z3 term that it has made. */
typedef struct translation translation;

/* Unless it is exact, each division and each product of unknowns becomes a variable. */
translation *translation_new(Z3_context z3, bool exact);
/* Those terms; NULL if it is exact. */
term_list translation_freed(const translation *known);
void translation_free(translation *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(translation, translation_free)

Z3_ast translate(translation *known, term a);
/* What Z3's model gives each variable that was translated. */
model *translate_model(const translation *known, Z3_model theirs);
