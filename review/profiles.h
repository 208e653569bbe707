/* What two builds' profiles say that no report lists as an assumption, compared. */
#pragma once

#include "review/match.h"

/* Adds a <loss> for each address width that is no longer proved, and each definition, feature number or key
 * of [machine] that the user has changed. */
void profiles_compare(node *review, const matching *all);
