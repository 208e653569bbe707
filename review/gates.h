/* The gates that the old build's check covered, and the new one's does not. */
#pragma once

#include "review/match.h"

/* Adds an <unchecked-gate> for each old entry that has some. */
void gates_compare(node *review, const matching *all);
