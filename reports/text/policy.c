/* The terminal view of a <policy>. */
#include "reports/text/caveats.h"

static void show_clause(page *out, const node *clause)
{
    const bool all_proved = node_verdict(clause->parent) == VERDICT_PROVED;
    const char *need = "undecided";
    if (node_has(clause, "needed", "false"))
        need = all_proved ? "not needed" : "not needed for what is proved";
    if (node_has(clause, "needed", "true"))
        need = arena_printf(out->pool, "needed for %s", text_get(clause, "obligation"));
    text_line(out, 2, "%s = %s: %s", text_bold(out, text_get(clause, "name")), text_get(clause, "expression"),
              need);
    text_reasons(out, 4, clause);
    NODE_EACH(witness, clause, "witness") {
        if (out->verbose || node_child(witness, "replay"))
            text_counterexample(out, 4, witness);
        else
            text_field(out, 4, "frame", "%s", text_of(node_child(witness, "summary")));
    }
}

static void show_needless_refusal(page *out, const node *refusal)
{
    if (node_has(refusal, "exists", "false"))
        text_line(out, 2, "every frame that it refuses needs IRET");
    text_reasons(out, 2, refusal);
    NODE_EACH(witness, refusal, "witness") {
        text_line(out, 2, "it refuses a frame that the fast exit could serve:");
        text_counterexample(out, 4, witness);
    }
}

static void show_machine(page *out, const node *policy, const node *exit)
{
    text_field(out, 2, "exit", "%s; STAR %s; address bits %s", text_get(exit, "instruction"),
               text_get(policy, "star"), text_get(policy, "va-bits"));
    GPtrArray *clobbers = arena_pointers(out->pool);
    NODE_EACH(clobber, policy, "clobber")
        g_ptr_array_add(clobbers, (void *)text_get(clobber, "name"));
    if (clobbers->len)
        text_field(out, 2, "clobbers", "%s", text_join(out, clobbers, " "));
}

void text_policy(page *out, const node *policy)
{
    const char *name = text_get(policy, node_get(policy, "file") ? "file" : "name");
    text_line(out, 0, "%s: %s%s", text_bold(out, name), text_verdict(out, policy),
              text_yours(out, &(GPtrArray){(void **)&policy, 1}));
    NODE_EACH(exit, policy, "exit") {
        NODE_EACH(obligation, exit, "obligation")
            text_obligation(out, 2, obligation);
        show_machine(out, policy, exit);
    }
    text_assumptions(out, 2, policy);
    text_gap(out);
    NODE_EACH(clause, policy, "clause")
        show_clause(out, clause);
    NODE_EACH(refusal, policy, "needless-refusal")
        show_needless_refusal(out, refusal);
    g_autoptr(GPtrArray) obligations = node_collect(policy, "obligation");
    for (unsigned i = 0; i < obligations->len; i++) {
        if (node_verdict(obligations->pdata[i]) == VERDICT_REFUTED) {
            text_gap(out);
            text_refutation(out, name, obligations->pdata[i]);
        }
    }
}
