/* Values for the variables of one store, and the value of any term under them. No solver is involved. */
#pragma once

#include "smt/term/term.h"

typedef struct model model;

/* Every variable starts as 0. */
model *model_new(void);
model *model_copy(const model *values);
void model_free(model *values);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(model, model_free)

/* `variable` is what term_variable returned. Cheap: one model can serve a million concrete cases. */
void model_set(model *values, term variable, uint64_t value);
uint64_t model_value(model *values, term a); /* a truth value is 1 or 0 */
