/* Which verdicts rest on a section of a profile. */
#pragma once

#include "check/proof/ledger.h"
#include "result/tree/node.h"

/* Adds a <used-by> to the section's element for each entry whose proof took it for granted. For the user's
 * own [assume], it proves the first few of them again without it, and adds a <needed-by> for each verdict
 * that falls. */
void reliance_record(node *caveat, const ledger *whole, const heading *head);
