/* equivalence: the exit leaves the user where the reference would. Policies share the claim, so it stands in
 * spec/x86/return_pair.c. */
#include "check/obligations/violation.h"

static void at_exit(const violation_search *search)
{
    term kept = return_pair_keeps(&search->seg->cpu, &search->end->leaving, OBLIGATION_EQUIVALENCE);
    violation_add(search, term_not(kept), NULL, NULL);
    /* ERETU reads all 64 bits of each. The upper ones unblock NMIs, ask for a trap, or make it fault. */
    static const field WHOLE[] = {FIELD_CS, FIELD_RFLAGS, FIELD_SS};
    const return_pair *leaving = &search->end->leaving;
    for (size_t i = 0; search->at->at->decoded->eret && i < G_N_ELEMENTS(WHOLE); i++)
        violation_add(search,
                      term_not(term_equal(leaving->popped.word[WHOLE[i]], leaving->reference.word[WHOLE[i]])),
                      arena_printf(search->seg->pool, "ERETU pops another word for %s than the frame has",
                                   field_name(WHOLE[i])),
                      "Leave all 64 bits of that slot as the handler left them.");
}

const obligation_definition EQUIVALENCE = {.at_exit = at_exit};
