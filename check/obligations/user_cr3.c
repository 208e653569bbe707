/* user-cr3: with page-table isolation on, the exit loads the user's page tables. */
#include "check/obligations/violation.h"
#include "check/segment/formula.h"

static void at_exit(const violation_search *search)
{
    segment *seg = search->seg;
    state *now = search->at->snapshot;
    const machine_rule *stated = &seg->target->rules->machine;
    term isolated = formula_holds(seg, NULL, stated->isolation, now, NULL);
    term loaded = stated->user_cr3 ? formula_holds(seg, NULL, stated->user_cr3, now, NULL) : NULL;
    if (!isolated || !loaded) {
        violation_add_doubt(search, segment_truth(seg, true),
                            "the profile does not say which page tables are the user's");
        return;
    }
    term shared = stated->shared_cr3 ? formula_holds(seg, NULL, stated->shared_cr3, now, NULL) : NULL;
    if (shared)
        violation_add(search, term_not(term_or(isolated, shared)),
                      "isolation is off, and the user is entered on other page tables than those it shares",
                      "Switch CR3 only when isolation is on.");
    term wrong = term_and(isolated, term_not(loaded));
    if (stated->exempt_32_bit == CHOICE_YES)
        wrong = term_and(wrong, return_pair_in_64_bit_mode(&seg->cpu, &search->end->leaving));
    /* It seldom takes the path to rule this out, and the question is far smaller without. */
    if (solver_decide(seg->worker->prover, wrong, NULL) != ANSWER_UNSATISFIABLE)
        violation_add(search, wrong,
                      "isolation is on, and the user is entered on other page tables than its own",
                      "Load the user's CR3 on this path.");
}

static bool applies(segment *seg)
{
    const machine_rule *stated = &seg->target->rules->machine;
    return (stated->isolation && stated->shared_cr3) || obligation_switch_may_be_on(seg, stated->isolation);
}

const obligation_definition USER_CR3 = {.applies = applies, .at_exit = at_exit};
