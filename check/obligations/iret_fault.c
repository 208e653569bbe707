/* iret-fault: when a return to user mode or a load of its GS faults, the handler meets entry-state, and a
 * fix-up gets the state that it needs. */
#include "check/obligations/nmi_safe.h"

static void doubt_recovery(const violation_search *search, term when, const char *why)
{
    const segment *seg = search->seg;
    if (why)
        violation_add_doubt(
            search, when,
            arena_printf(seg->pool, "the kernel may not recover from a fault at %s: %s",
                         target_locate(seg->target, seg->pool, seg->entry->interrupts->faulting), why));
}

static void of_entry(const violation_search *search)
{
    segment *seg = search->seg;
    const interruption *found = seg->entry->interrupts;
    term returns = segment_truth(seg, false);
    EACH(paths, seg->exits)
        returns = term_or(returns, paths->taken);
    doubt_recovery(search, segment_truth(seg, true), found->unrecovered);
    if (found->fixup && segment_decide(seg, returns) != ANSWER_SATISFIABLE)
        doubt_recovery(search, segment_truth(seg, true), "this gate was not seen to return");
}

static term is_back(const violation_search *search, cpu_register now, cpu_register before)
{
    term left = search->at->snapshot->word[now], found = search->seg->initial->word[before];
    return term_or(segment_is(left, found), term_equal(left, found));
}

/* The fix-up has been run from the state of the fault, with the GS bases either way round. */
static void at_return_to_fixup(const violation_search *search)
{
    const char *const *lost = search->seg->entry->interrupts->lost;
    term keeps = term_and(is_back(search, CPU_GS_BASE, CPU_GS_BASE),
                          is_back(search, CPU_OTHER_GS_BASE, CPU_OTHER_GS_BASE));
    term swaps = term_and(is_back(search, CPU_GS_BASE, CPU_OTHER_GS_BASE),
                          is_back(search, CPU_OTHER_GS_BASE, CPU_GS_BASE));
    nmi_safe_check_return(search);
    nmi_safe_compare_registers(search);
    doubt_recovery(search, term_and(keeps, term_not(swaps)), lost[false]);
    doubt_recovery(search, term_and(swaps, term_not(keeps)), lost[true]);
    doubt_recovery(search, term_not(term_and(term_or(keeps, swaps), is_back(search, CPU_CR3, CPU_CR3))),
                   "its fix-up is given other GS bases or page tables than the fault found");
}

/* The class of a load with no fix-up may be a wrong one, which must refute nothing. */
static void at_handover(const violation_search *search)
{
    const interruption *found = search->seg->entry->interrupts;
    if (!found || found->fixup || !found->is_of_load)
        ENTRY_STATE.at_handover(search);
}

/* Only a return to the IRETQ itself has to find the state as it was. A handler that was given the user's
 * frame returns to user mode. */
static void at_retry(const violation_search *search)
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

static void at_return(const violation_search *search)
{
    const interruption *found = search->seg->entry->interrupts;
    if (found->fixup)
        at_return_to_fixup(search);
    else if (!found->unrecovered)
        at_retry(search);
}

const obligation_definition IRET_FAULT = {
    .of_entry = of_entry, .at_handover = at_handover, .at_return = at_return};
