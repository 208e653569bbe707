#include "diff/entry_deviation.h"

static bool lacks(const entry_question *asked, entry_effect *predicted, delivery_rule which)
{
    if (!(predicted->rules & RULE_BIT(which)))
        return false;
    *predicted = entry_predict(asked, predicted->lacking | RULE_BIT(which));
    return true;
}

static bool runs_syscall32(const entry_question *asked, entry_effect *predicted)
{
    return lacks(asked, predicted, RULE_SYSCALL32_UNDEFINED_INTEL);
}

static bool runs_sysenter32(const entry_question *asked, entry_effect *predicted)
{
    return asked->tried->from.cs == ENTRY_USER_CS_32 && lacks(asked, predicted, RULE_SYSENTER_UNDEFINED_AMD);
}

static bool takes_rpl_for_selector(const entry_question *asked, entry_effect *predicted)
{
    return asked->tried->sysenter_cs != 0 && lacks(asked, predicted, RULE_SYSENTER_NULL_CS);
}

static bool is_syscall(const entry_question *asked, const entry_effect *predicted)
{
    return asked->tried->cause == CAUSE_SYSCALL && !predicted->faults;
}

static bool drops_status_flags(const entry_question *asked, entry_effect *predicted)
{
    const uint64_t dropped = FLAG_MASK(FLAG_CF) | FLAG_MASK(FLAG_PF) | FLAG_MASK(FLAG_AF) |
                             FLAG_MASK(FLAG_ZF) | FLAG_MASK(FLAG_SF) | FLAG_MASK(FLAG_OF) |
                             FLAG_MASK(FLAG_DF);
    if (!is_syscall(asked, predicted) || !(predicted->state.rflags & dropped))
        return false;
    predicted->state.rflags &= ~dropped;
    return true;
}

static bool clears_ss_rpl(const entry_question *asked, entry_effect *predicted)
{
    if (!is_syscall(asked, predicted) || !(predicted->state.ss & 3))
        return false;
    predicted->state.ss &= ~UINT64_C(3);
    return true;
}

static bool steps_by_old_tf(const entry_question *asked, entry_effect *predicted)
{
    if (!is_syscall(asked, predicted) || predicted->traps_first ||
        !(asked->tried->from.rflags & FLAG_MASK(FLAG_TF)) || predicted->state.rflags & FLAG_MASK(FLAG_TF))
        return false;
    predicted->traps_first = true;
    return true;
}

/* Intel's prose on the IST says this too. Its pseudocode, and its summary, null SS only when the ring
 * changes. */
static bool ist_nulls_ss(const entry_question *asked, entry_effect *predicted)
{
    if (asked->tried->from.cs & 3 || !(predicted->rules & RULE_BIT(RULE_GATE_IST)) || !predicted->state.ss)
        return false;
    predicted->state.ss = 0;
    return true;
}

static bool names_gate_by_offset(const entry_question *asked, entry_effect *predicted)
{
    const uint16_t code = (uint16_t)(asked->tried->vector * GATE_SIZE + 2);
    if (!cause_takes_gate(asked->tried->cause) || !predicted->faults || predicted->fault_vector == VECTOR_DF)
        return false;
    predicted->fault_code = code;
    return true;
}

static bool never_sets_ext(const entry_question *asked, entry_effect *predicted)
{
    if (!cause_takes_gate(asked->tried->cause) || !predicted->faults || !(predicted->fault_code & 1))
        return false;
    predicted->fault_code &= (uint16_t)~1U;
    return true;
}

static bool interrupt_sets_rf(const entry_question *asked, entry_effect *predicted)
{
    const entry_cause cause = asked->tried->cause;
    if (predicted->faults || !predicted->pushed_count || (cause != CAUSE_INTERRUPT && cause != CAUSE_NMI))
        return false;
    predicted->pushed[predicted->pushed_count - WORDS_FROM_RFLAGS_UP] |= FLAG_MASK(FLAG_RF);
    return true;
}

const entry_deviation ENTRY_DEVIATIONS[] = {
    /* These three predict afresh, so they come before the rest. */
    {"syscall32-on-intel", "runs SYSCALL in 32-bit code on Intel too", runs_syscall32},
    {"sysenter32-on-amd", "runs SYSENTER in 32-bit code on AMD too", runs_sysenter32},
    {"sysenter-null-cs", "takes a SYSENTER_CS of 1 to 3 for a selector", takes_rpl_for_selector},
    {"syscall-steps-by-old-tf", "single-steps SYSCALL though FMASK clears TF", steps_by_old_tf},
    {"syscall-drops-flags", "clears DF and the arithmetic flags, whatever FMASK says", drops_status_flags},
    {"syscall-clears-ss-rpl", "clears the RPL of SYSCALL's SS", clears_ss_rpl},
    {"gate-code-without-ext", "names a bad gate without EXT", never_sets_ext},
    {"gate-code-by-offset", "names a bad gate by 16 times its vector, and without EXT", names_gate_by_offset},
    {"ist-nulls-ss", "makes SS null when an IST is taken from ring 0", ist_nulls_ss},
    {"interrupt-sets-rf", "sets RF in an interrupt's frame", interrupt_sets_rf},
};
const unsigned ENTRY_DEVIATION_COUNT = G_N_ELEMENTS(ENTRY_DEVIATIONS);
G_STATIC_ASSERT(G_N_ELEMENTS(ENTRY_DEVIATIONS) <= DEVIATION_LIMIT);

deviation_set entry_deviations_apply(const entry_question *asked, deviation_set allowed,
                                     entry_effect *predicted)
{
    deviation_set applied = 0;
    for (unsigned i = 0; i < ENTRY_DEVIATION_COUNT; i++)
        if (allowed & DEVIATION_BIT(i) && ENTRY_DEVIATIONS[i].apply(asked, predicted))
            applied |= DEVIATION_BIT(i);
    return applied;
}
