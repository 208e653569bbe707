/* The registers that entries clear, their barriers and their mitigations, compared. */
#pragma once

#include "review/match.h"

/* Adds a <hardening> for each measure of either build. Entries of which the same is true share one. */
void hardening_compare(node *review, const matching *all);
