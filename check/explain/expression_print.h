/* Expressions as text, with the parentheses that C needs and those that its readers do. */
#pragma once

#include "spec/language/expression.h"

const char *expression_print(arena *pool, const expression *tree);
