/* The terminal view of a result. */
#pragma once

#include "result/tree/node.h"

bool text_wants_colour(int descriptor);
/* The caller frees the text. */
char *text_render(const node *report, bool colour, bool verbose);
