/* no-kernel-fault: the exit cannot fault in ring 0, unless it is an IRETQ on an invalid frame. Policies share
 * the claim, so it stands in spec/x86/return_pair.c. */
#include "check/obligations/violation.h"

/* A kernel that has both modes may choose its return by something that is not known to tell them apart. */
static void add_wrong_mode(const violation_search *search, term when, const char *finding, const char *advice)
{
    const check_target *target = search->seg->target;
    if (target->has_only_fred || (target->has_fred && target->rules->machine.fred) ||
        term_is_true(search->at->path))
        violation_add(search, when, finding, advice);
    else
        violation_add_doubt(
            search, when,
            arena_printf(search->seg->pool,
                         "%s; if this path tells the modes apart, say how with `fred` under [machine]",
                         finding));
}

static void at_exit(const violation_search *search)
{
    const fred_return eret = search->at->at->decoded->eret;
    term fred = search->seg->fred;
    if (eret == ERETS)
        violation_add(search, search->at->path,
                      "ERETS returns only to ring 0, and faults on the user's frame",
                      "Return to user mode by ERETU.");
    else if (fred && eret)
        add_wrong_mode(search, term_not(fred), "ERETU is undefined unless FRED is on",
                       "Return by IRETQ on this path.");
    else if (fred)
        add_wrong_mode(search, fred, "while FRED is on, any return to user mode but ERETU faults",
                       "Return by ERETU on this path.");
    term kept = return_pair_keeps(&search->seg->cpu, &search->end->leaving, OBLIGATION_NO_KERNEL_FAULT);
    violation_add(search, term_not(kept), NULL, NULL);
}

const obligation_definition NO_KERNEL_FAULT = {.at_exit = at_exit};
