/* The premises of the model that a report prints only if some run has used them. */
#pragma once

#include "check/proof/ledger.h"
#include "result/tree/node.h"

void used_premises_record(node *parent, const ledger *whole);
