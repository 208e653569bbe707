/* iret-fault: when IRETQ to user mode faults, the handler meets entry-state. */
#include "check/obligations/violation.h"

static void at_handover(const violation_search *search)
{
    ENTRY_STATE.at_handover(search);
}

/* Only a return to the IRETQ itself has to find the state as it was. */
static void at_return(const violation_search *search)
{
    const unsigned first = search->found->count;
    term retries = term_equal(search->end->leaving.popped.word[FIELD_RIP], search->seg->user.word[FIELD_RIP]);
    ENTRY_STATE.at_return(search);
    for (unsigned i = first; i < search->found->count; i++)
        search->found->at[i].when = term_and(search->found->at[i].when, retries);
}

const obligation_definition IRET_FAULT = {.at_handover = at_handover, .at_return = at_return};
