/* The ledger's accounts as elements of the report. */
#pragma once

#include "check/proof/ledger.h"
#include "result/entry_report.h"

/* Adds the <match> and <exit> elements, and what is assumed of side entries. `reports` has one for each of
 * the target's entries. */
void exits_record(node *report, const ledger *whole, const entry_report *const *reports);
