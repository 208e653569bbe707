/* What the other obligations share with user-gs. */
#pragma once

#include "check/obligations/violation.h"

/* Makes doubts of the violations from `first` on, which only harm code that needs the kernel's GS base, if no
 * handler seems to. */
void user_gs_doubt_need(const violation_search *search, unsigned first);
