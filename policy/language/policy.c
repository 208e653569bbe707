/* What a policy means. */
#include "policy/language/policy.h"

#include "spec/x86/ordinary.h"

term clause_holds(const clause *one, const machine *cpu, const frame *saved)
{
    return expression_holds(one->condition, &(expression_scope){.cpu = cpu, .fields = saved}, NULL);
}

static term all_hold(const GPtrArray *clauses, const machine *cpu, const frame *saved, const clause *except)
{
    term all = term_truth(cpu->amd->store, true);
    for (unsigned i = 0; i < clauses->len; i++) {
        if (clauses->pdata[i] != except)
            all = term_and(all, clause_holds(clauses->pdata[i], cpu, saved));
    }
    return all;
}

term policy_admits(const policy *rules, const machine *cpu, const frame *saved, const clause *except)
{
    return all_hold(rules->clauses, cpu, saved, except);
}

term policy_assumes(const policy *rules, const machine *cpu, const frame *saved)
{
    return term_and(term_is(term_extract(saved->word[FIELD_CS], 0, 2), 3),
                    all_hold(rules->assumptions, cpu, saved, NULL));
}

return_pair policy_return_pair(const policy *rules, const frame *saved)
{
    return_pair leaving = {rules->instruction, *saved, *saved, *saved, rules->clobbers, NULL};
    const term flags = saved->word[FIELD_RFLAGS];
    for (field each = 0; each < (field)REGISTER_COUNT; each++) {
        const field carried = ordinary_carries(rules->instruction, each);
        if (rules->clobbers & FIELD_BIT(each))
            leaving.live.word[each] = carried == FIELD_COUNT ? term_like(flags, 0) : saved->word[carried];
    }
    /* SYSEXIT loads no flags, so a POPF comes first; it cannot set these four. */
    const uint64_t popped = FLAGS_DEFINED & ~(FLAG_MASK(FLAG_RF) | FLAG_MASK(FLAG_VM) | FLAG_MASK(FLAG_VIF) |
                                              FLAG_MASK(FLAG_VIP));
    const term loaded = term_with(OP_AND, flags, exit_is_sysexit(rules->instruction) ? popped : 0);
    leaving.live.word[FIELD_RFLAGS] = term_with(OP_OR, loaded, FLAGS_FIXED);
    return leaving;
}
