#include "check/proof/goal.h"

enum { DOUBT_LIMIT = 3 };
static const char UNCERTAIN[] = "this goes wrong only if an interrupt arrives inside the entry code, or if "
                                "FSGSBASE is on, and it is not known whether that can be";

static bool is_news(const goal *claim, const doubt *raised)
{
    EACH(each, claim->doubts) {
        if (raised->at ? each->at == raised->at : g_str_equal(each->text, raised->text))
            return false;
    }
    return claim->doubts.count < DOUBT_LIMIT;
}

static const char *uncertainty_of(const segment *seg)
{
    return seg->uncertainty ? seg->uncertainty : UNCERTAIN;
}

static bool is_certain(const violation *possible)
{
    const segment *seg = possible->seg;
    return term_is_true(seg->certain) ||
           segment_decide(seg, term_and(possible->when, seg->certain)) == ANSWER_SATISFIABLE;
}

/* Narrows a violation to the states in which the model is exact. If none is left, says why. */
static const char *take_up_slack(violation *possible)
{
    const segment *seg = possible->seg;
    term exact = term_truth(possible->when->store, true);
    EACH(each, seg->space->slacks)
        exact = term_and(exact, term_not(each->when));
    if (term_is_true(exact) || segment_decide(seg, term_and(possible->when, exact)) == ANSWER_SATISFIABLE) {
        possible->when = term_and(possible->when, exact);
        return NULL;
    }
    for (unsigned i = seg->space->slacks.count; i-- > 0;) {
        const slack *each = &seg->space->slacks.at[i];
        if (segment_decide(seg, term_and(possible->when, term_not(each->when))) == ANSWER_UNSATISFIABLE)
            return each->text;
    }
    return seg->space->slacks.at[0].text;
}

void goal_discharge(goal *claim, violation_list violations, arena *pool)
{
    g_assert(claim->status == GOAL_OPEN && !claim->doubts.count);
    claim->violations = violations;
    EACH(each, violations) {
        g_assert(each->when->width == 0 && each->when->store == each->seg->facts->store);
        doubt raised = {each->finding, each->at, each->quotes};
        if (each->inconclusive && !is_news(claim, &raised))
            continue;
        const answer can_happen = segment_decide(each->seg, each->when);
        if (can_happen == ANSWER_UNSATISFIABLE)
            continue;
        const char *loose =
            !each->inconclusive && can_happen == ANSWER_SATISFIABLE ? take_up_slack(each) : NULL;
        if (!each->inconclusive && can_happen == ANSWER_SATISFIABLE && !loose && is_certain(each)) {
            claim->status = GOAL_REFUTED;
            claim->counterexample = *each;
            claim->counterexample.when = term_and(each->when, each->seg->certain);
            return;
        }
        if (!each->inconclusive && can_happen == ANSWER_SATISFIABLE)
            raised = (doubt){loose ? loose : uncertainty_of(each->seg), .at = each->at};
        else if (!each->inconclusive)
            raised = (doubt){.text = solver_reason(each->seg->worker->prover)};
        raised.text = arena_printf(pool, "%s", raised.text);
        if (is_news(claim, &raised))
            list_add(pool, &claim->doubts, raised);
    }
    if (!claim->doubts.count)
        claim->status = GOAL_PROVED;
}

verdict goal_verdict(const goal *claim)
{
    static const verdict OF_STATUS[] = {[GOAL_OPEN] = VERDICT_UNKNOWN,
                                        [GOAL_PROVED] = VERDICT_PROVED,
                                        [GOAL_REFUTED] = VERDICT_REFUTED,
                                        [GOAL_INAPPLICABLE] = VERDICT_NOT_APPLICABLE};
    const verdict own =
        verdict_worst(OF_STATUS[claim->status], claim->waiver ? VERDICT_WAIVED : VERDICT_NOT_APPLICABLE);
    return claim->rests_on ? verdict_worst(own, goal_verdict(claim->rests_on)) : own;
}
