/* Text from a profile or a finding, in a form in which two builds' can be compared: spacing, the base of a
 * number, the names of a user's definitions, and a symbol that was renamed make no difference. */
#pragma once

#include "review/match.h"

const char *wording_of_text(const matching *all, build_side which, const char *text);
/* Its settings in order of their keys, but for those that say nothing of the kernel and those in `ignored`,
 * which may be NULL. */
const char *wording_of_section(const matching *all, build_side which, const heading *head, word_list ignored);
