/* Where the time went, for a check that ran out of it. */
#pragma once

#include "check/proof/ledger.h"
#include "result/tree/node.h"

/* Adds a <reason> to the <image>. */
void time_spent_record(node *report, const ledger *whole);
