#include "smt/search/prefer.h"

/* Adds to `kept` as many soft constraints as can hold with it: all if they can, else each half in turn. The
 * solver is not asked what is known: if the whole fails and its first half holds, the second fails. */
static bool maximise(solver *prover, term_list *kept, const term *soft_constraints, size_t count,
                     bool plausible, model **example)
{
    const unsigned before = kept->count;
    for (size_t i = 0; i < count; i++) {
        term_list_add(kept, soft_constraints[i]);
        plausible = plausible && !term_is_false(term_and(kept->at[0], soft_constraints[i]));
    }
    if (plausible && solver_satisfy(prover, kept->at, kept->count, example) == ANSWER_SATISFIABLE)
        return true;
    kept->count = before;
    if (count > 1) {
        const bool first_holds = maximise(prover, kept, soft_constraints, count / 2, true, example);
        maximise(prover, kept, soft_constraints + count / 2, count - count / 2, !first_holds, example);
    }
    return false;
}

void solver_improve(solver *prover, term formula, term_list soft_constraints, model **example)
{
    term_list kept = {0};
    term_list_add(&kept, formula);
    maximise(prover, &kept, soft_constraints.at, soft_constraints.count, true, example);
}

answer solver_prefer(solver *prover, term formula, term_list soft_constraints, model **example)
{
    const answer result = solver_decide(prover, formula, example);
    if (result == ANSWER_SATISFIABLE && example)
        solver_improve(prover, formula, soft_constraints, example);
    return result;
}
