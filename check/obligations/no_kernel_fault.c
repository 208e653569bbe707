/* no-kernel-fault: the exit cannot fault in ring 0, unless it is an IRETQ on an invalid frame. Policies share
 * the claim, so it stands in spec/x86/return_pair.c. */
#include "check/obligations/violation.h"

static void at_exit(const violation_search *search)
{
    term kept = return_pair_keeps(&search->seg->cpu, &search->end->leaving, OBLIGATION_NO_KERNEL_FAULT);
    violation_add(search, term_not(kept), NULL, NULL);
}

const obligation_definition NO_KERNEL_FAULT = {.at_exit = at_exit};
