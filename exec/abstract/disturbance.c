#include "exec/abstract/disturbance.h"

#include "smt/term/rewrite.h"
#include "spec/x86/msr.h"

bool disturbs_by_msr(term index)
{
    index = term_resize(index, 32);
    return term_is_constant(index) &&
           ((index->value >= MSR_SYSENTER_CS && index->value <= MSR_SYSENTER_EIP) ||
            (index->value >= MSR_EFER && index->value <= MSR_FMASK));
}

static bool loads_kernel_selector(const instruction *decoded, const term *before, term loaded)
{
    const instruction_operand *to, *from;
    if (!instruction_moves(decoded, &to, &from) || to->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        ZydisRegisterGetClass(to->reg) != ZYDIS_REGCLASS_SEGMENT || to->reg == ZYDIS_REGISTER_SS)
        return false;
    term source =
        from->type == ZYDIS_OPERAND_TYPE_REGISTER ? before[instruction_register(from->reg)] : loaded;
    if (!source)
        return false;
    term selector = term_resize(source, 16);
    return selector == term_resize(before[CPU_SS], 16) || (selector->ones > 3 && selector->zeros & 3);
}

/* A switch to another task's tables takes them from that task, and a flush keeps the table. */
static bool turns_cr3(const abstract_domain *domain, term loaded)
{
    term found = domain->entry[CPU_CR3];
    return term_only_variable(loaded) == found && term_extract(loaded, 12, 40) != term_extract(found, 12, 40);
}

bool disturbs_by_step(const abstract_domain *domain, const instruction *decoded, const term *before,
                      const term *after, term loaded)
{
    return after[CPU_SYSTEM_FLAGS]->ones & (FLAG_MASK(FLAG_NT) | FLAG_MASK(FLAG_TF)) ||
           loads_kernel_selector(decoded, before, loaded) ||
           (after[CPU_GS_BASE] == domain->entry[CPU_GS_BASE] &&
            (abstract_kind(domain, after[CPU_OTHER_GS_BASE]) ||
             after[CPU_OTHER_GS_BASE]->tags & IS_ADDRESS)) ||
           (after[CPU_CR3] != before[CPU_CR3] && turns_cr3(domain, after[CPU_CR3]));
}
