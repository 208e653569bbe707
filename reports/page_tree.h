/* A result, with what its web page needs and a report does not hold. */
#pragma once

#include "result/tree/node.h"

/* A copy, which the caller frees. */
node *page_tree(const node *report);
