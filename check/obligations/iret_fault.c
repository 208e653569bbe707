/* iret-fault: when IRETQ to user mode faults, the handler meets entry-state. */
#include "check/obligations/violation.h"

static void at_handover(const violation_search *search)
{
    ENTRY_STATE.at_handover(search);
}

/* Only a return to the IRETQ itself has to find the state as it was. A handler that was given the user's
 * frame returns to user mode. */
static void at_return(const violation_search *search)
{
    const unsigned first = search->found->count;
    term given_cs = search->at->snapshot->word[GHOST_REFERENCE + FIELD_CS];
    term retries =
        term_and(term_equal(search->end->leaving.popped.word[FIELD_RIP], search->seg->user.word[FIELD_RIP]),
                 term_is(term_resize(given_cs, 2), 0));
    if (!term_is_false(retries))
        ENTRY_STATE.at_return(search);
    for (unsigned i = first; i < search->found->count; i++)
        search->found->at[i].when = term_and(search->found->at[i].when, retries);
}

const obligation_definition IRET_FAULT = {.at_handover = at_handover, .at_return = at_return};
