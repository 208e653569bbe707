/* The result as JUnit XML: a case for each claim. Unknown is an error, never a skip. */
#pragma once

#include "base/error.h"
#include "result/tree/node.h"

char *junit_render(const node *report, GError **error);
