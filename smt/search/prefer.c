#include "smt/search/prefer.h"

/* Adds to `kept` as many soft constraints as can hold with it: all if they can, else each half in turn. */
static void maximise(solver *prover, GPtrArray *kept, const term *soft_constraints, size_t count,
                     model **example)
{
    const guint before = kept->len;
    bool plausible = true;
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(kept, (void *)soft_constraints[i]);
        plausible = plausible && !term_is_false(term_and(kept->pdata[0], soft_constraints[i]));
    }
    if (plausible &&
        solver_satisfy(prover, (const term *)kept->pdata, kept->len, example) == ANSWER_SATISFIABLE)
        return;
    g_ptr_array_set_size(kept, (int)before);
    if (count > 1) {
        maximise(prover, kept, soft_constraints, count / 2, example);
        maximise(prover, kept, soft_constraints + count / 2, count - count / 2, example);
    }
}

void solver_improve(solver *prover, term formula, const term *soft_constraints, size_t count, model **example)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_ptr_array_add(kept, (void *)formula);
    maximise(prover, kept, soft_constraints, count, example);
}

answer solver_prefer(solver *prover, term formula, const term *soft_constraints, size_t count,
                     model **example)
{
    const answer result = solver_decide(prover, formula, example);
    if (result == ANSWER_SATISFIABLE && example)
        solver_improve(prover, formula, soft_constraints, count, example);
    return result;
}
