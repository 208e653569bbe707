/* Terms back into expressions, for reports. */
#pragma once

#include "spec/language/expression.h"

/* A term as a kernel developer would write it. A variable prints as its name; one named as a field is that
 * field. */
const expression *expression_of_term(arena *pool, term value);
