/* The premises that only some runs of events inside entry code need. */
#pragma once

#include "check/proof/ledger.h"
#include "result/tree/node.h"

void event_premises_record(node *parent, const ledger *whole);
