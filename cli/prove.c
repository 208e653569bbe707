/* exitproof prove */
#include "cli/command.h"

#include "diff/confirm.h"
#include "policy/proof.h"

/* Reads them all first, so that a slip in the last is reported at once. */
static GPtrArray *read_policies(arena *pool, const options *given, GError **error)
{
    if (!given->expression == !given->argument_count) {
        fail(error, "prove takes either policies or -e EXPRESSION; try 'exitproof prove complete'");
        return NULL;
    }
    GPtrArray *policies = arena_pointers(pool);
    for (unsigned i = 0; i < MAX(given->argument_count, 1); i++) {
        const policy *rules = given->expression ? policy_of_expression(pool, given->expression, error)
                                                : policy_read(pool, given->arguments[i], error);
        if (!rules)
            return NULL;
        g_ptr_array_add(policies, (void *)rules);
    }
    return policies;
}

bool command_prove(const options *given, node *report, GError **error)
{
    g_autoptr(arena) pool = arena_new();
    const GPtrArray *policies = read_policies(pool, given, error);
    if (!policies)
        return false;
    for (unsigned i = 0; i < policies->len; i++) {
        /* A solver each, so that a policy's counterexamples do not depend on the ones before it. */
        g_autoptr(solver) prover = solver_new(&given->solving);
        if (!proof_of_policy(prover, policies->pdata[i], report, error))
            return false;
    }
    if (given->replay && !confirm_report(report, given->emulator, error))
        return false;
    if (confirm_contradicted(report))
        node_worsen(report, VERDICT_REFUTED);
    return true;
}
