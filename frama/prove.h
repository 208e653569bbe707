/* Proves a suite of a folder's code, and fills a <hooks> element. */
#pragma once

#include "frama/wp/wp.h"
#include "result/tree/node.h"

/* `jobs` is how many proofs run at once; 0 means one for each processor. */
bool frama_prove(node *hooks, const tree *code, wp_options options, unsigned jobs, GError **error);
