/* Naming everything that a check took for granted. */
#pragma once

#include "check/proof/ledger.h"
#include "result/tree/node.h"

/* Adds the standing assumptions, the image's, and an <assumption> or <waiver> for each of the ledger's
 * premises. */
void assumptions_record(node *report, const ledger *whole);
