/* single-step: the next debug trap comes where the reference's would. Policies share the claim, so it stands
 * in spec/x86/return_pair.c. */
#include "check/obligations/violation.h"

static void at_exit(const violation_search *search)
{
    term kept = return_pair_keeps(&search->seg->cpu, &search->end->leaving, OBLIGATION_SINGLE_STEP);
    violation_add(search, term_not(kept), NULL, NULL);
}

const obligation_definition SINGLE_STEP = {.at_exit = at_exit};
