#include "diff/deviation.h"

static bool is_sysret(const trial *tried)
{
    return tried->instruction == TRY_SYSRETQ || tried->instruction == TRY_SYSRETL;
}

static bool decided_by(const effect *predicted, rule which)
{
    return predicted->rules & RULE_BIT(which);
}

static bool keeps_from_r11(const trial *tried, effect *predicted, flag kept)
{
    if (!is_sysret(tried) || !(tried->r11 & FLAG_MASK(kept)))
        return false;
    predicted->rflags |= FLAG_MASK(kept);
    return true;
}

static bool keeps_rf(const question *asked, effect *predicted)
{
    return keeps_from_r11(asked->tried, predicted, FLAG_RF);
}

static bool keeps_vm(const question *asked, effect *predicted)
{
    return keeps_from_r11(asked->tried, predicted, FLAG_VM);
}

static bool steps_by_old_tf(const question *asked, effect *predicted)
{
    if (!is_sysret(asked->tried) || !((asked->tried->rflags | asked->tried->r11) & FLAG_MASK(FLAG_TF)))
        return false;
    predicted->traps_first = asked->tried->rflags & FLAG_MASK(FLAG_TF);
    return true;
}

static bool drops_virtual_flags(const question *asked, effect *predicted)
{
    const uint64_t virtual_flags = FLAG_MASK(FLAG_VIF) | FLAG_MASK(FLAG_VIP);
    if (exit_is_sysexit(asked->tried->instruction) || !(predicted->rflags & virtual_flags))
        return false;
    predicted->rflags &= ~virtual_flags;
    return true;
}

static bool faults_at_the_fetch(effect *predicted, rule check)
{
    if (!decided_by(predicted, check))
        return false;
    predicted->faults = false;
    predicted->fetch_faults = true;
    return true;
}

static bool sysret_checks_nothing(const question *asked G_GNUC_UNUSED, effect *predicted)
{
    return faults_at_the_fetch(predicted, RULE_SYSRET_NONCANONICAL_INTEL);
}

static bool iret_checks_no_address(const question *asked G_GNUC_UNUSED, effect *predicted)
{
    return faults_at_the_fetch(predicted, RULE_IRET_NONCANONICAL);
}

static bool sysexit_checks_no_address(const question *asked G_GNUC_UNUSED, effect *predicted)
{
    if (!decided_by(predicted, RULE_SYSEXIT_NONCANONICAL_RSP))
        return faults_at_the_fetch(predicted, RULE_SYSEXIT_NONCANONICAL_RIP);
    predicted->faults = false;
    return true;
}

static bool iret_checks_no_limit(const question *asked G_GNUC_UNUSED, effect *predicted)
{
    if (!decided_by(predicted, RULE_IRET_PAST_LIMIT))
        return false;
    predicted->faults = predicted->fetch_faults = false;
    return true;
}

static bool iret_checks_no_size(const question *asked, effect *predicted)
{
    if (!decided_by(predicted, RULE_IRET_CS_SIZE))
        return false;
    *predicted = predict_without(asked, RULE_IRET_CS_SIZE);
    return true;
}

static bool sysexit_takes_rpl_for_selector(const question *asked, effect *predicted)
{
    if (!decided_by(predicted, RULE_SYSEXIT_NULL_CS) || asked->tried->setup.sysenter_cs == 0)
        return false;
    *predicted = predict_without(asked, RULE_SYSEXIT_NULL_CS);
    return true;
}

static bool sysexitl_keeps_upper_half(const question *asked, effect *predicted)
{
    if (!decided_by(predicted, RULE_SYSEXITL_TRUNCATES))
        return false;
    predicted->rip = asked->tried->rdx;
    return true;
}

static bool absent_stack_is_np(const question *asked G_GNUC_UNUSED, effect *predicted)
{
    if (!decided_by(predicted, RULE_IRET_SS_ABSENT))
        return false;
    predicted->vector = VECTOR_NOT_PRESENT;
    return true;
}

static bool forces_ss_rpl(const question *asked, effect *predicted)
{
    if (!is_sysret(asked->tried) || (predicted->ss & 3) == 3)
        return false;
    predicted->ss |= 3;
    return true;
}

static bool interrupt_sets_rf(const question *asked, effect *predicted)
{
    if (predicted->faults || predicted->traps_first || asked->tried->probe != PROBE_INTERRUPT ||
        !(predicted->rflags & FLAG_MASK(FLAG_IF)))
        return false;
    predicted->rflags |= FLAG_MASK(FLAG_RF);
    return true;
}

const deviation DEVIATIONS[] = {
    /* These two predict afresh, so they come before the rest. */
    {"iret-any-cs-size", "lets IRET load a CS with both L and D set", iret_checks_no_size},
    {"sysexit-null-cs", "takes a SYSENTER_CS of 1 to 3 for a selector", sysexit_takes_rpl_for_selector},
    {"sysexitl-keeps-rip", "keeps RIP's upper half after SYSEXITL", sysexitl_keeps_upper_half},
    {"sysret-unchecked", "lets SYSRET reach a non-canonical RIP, as AMD does", sysret_checks_nothing},
    {"sysexit-unchecked", "lets SYSEXIT load non-canonical addresses", sysexit_checks_no_address},
    {"iret-unchecked", "lets IRET reach a non-canonical RIP", iret_checks_no_address},
    {"no-code-limit", "ignores the limit of CS", iret_checks_no_limit},
    {"sysret-keeps-rf", "loads RF from R11", keeps_rf},
    {"sysret-steps-by-old-tf", "delays SYSRET's trap, as IRET's is", steps_by_old_tf},
    {"sysret-keeps-vm", "loads VM from R11", keeps_vm},
    {"drops-vif-vip", "loads neither VIF nor VIP", drops_virtual_flags},
    {"forces-ss-rpl", "gives SS an RPL of 3 on AMD too", forces_ss_rpl},
    {"absent-ss-is-np", "raises #NP, not #SS, for an absent SS", absent_stack_is_np},
    {"interrupt-sets-rf", "sets RF in an interrupt's frame", interrupt_sets_rf},
};
const unsigned DEVIATION_COUNT = G_N_ELEMENTS(DEVIATIONS);
G_STATIC_ASSERT(G_N_ELEMENTS(DEVIATIONS) <= DEVIATION_LIMIT);

deviation_set deviations_apply(const question *asked, deviation_set allowed, effect *predicted)
{
    deviation_set applied = 0;
    for (unsigned i = 0; i < DEVIATION_COUNT; i++)
        if (allowed & DEVIATION_BIT(i) && DEVIATIONS[i].apply(asked, predicted))
            applied |= DEVIATION_BIT(i);
    return applied;
}
