#include "spec/x86/machine.h"

machine_facts machine_defaults(void)
{
    return (machine_facts){.star = 0x0023001000000000, .sysenter_cs = 0x10, .widths = VA_BITS_48};
}

machine machine_new(term_store *store, const machine_facts *facts, term la57)
{
    machine cpu = {.facts = *facts, .la57 = la57};
    cpu.amd = term_variable(store, 0, "AMD", 0);
    if (!la57 && facts->widths == (VA_BITS_48 | VA_BITS_57))
        cpu.la57 = term_variable(store, 0, "LA57", 0);
    else if (!la57)
        cpu.la57 = term_truth(store, facts->widths == VA_BITS_57);
    cpu.star = term_constant(store, 64, facts->star);
    cpu.sysenter_cs = term_constant(store, 64, facts->sysenter_cs);
    cpu.cached_ss_usable =
        facts->any_cached_ss ? term_variable(store, 0, "cached_ss_usable", 0) : term_truth(store, true);
    cpu.other_code = term_variable(store, 64, "other_code", 0);
    cpu.other_stack = term_variable(store, 64, "other_stack", 0);
    cpu.stray_code = term_variable(store, 64, "stray_code", 0);
    cpu.stray_stack = term_variable(store, 64, "stray_stack", 0);
    return cpu;
}

machine machine_variables(term_store *store)
{
    const machine_facts facts = {.widths = VA_BITS_48 | VA_BITS_57, .any_gdt = true, .any_cached_ss = true};
    machine cpu = machine_new(store, &facts, NULL);
    cpu.star = term_variable(store, 64, "star", 0);
    cpu.sysenter_cs = term_variable(store, 64, "sysenter_cs", 0);
    return cpu;
}

term machine_canonical_at(term address, unsigned bits)
{
    return term_equal(term_sign_extend(term_extract(address, 0, bits), 64), address);
}

term machine_canonical(const machine *cpu, term address)
{
    return term_ite(cpu->la57, machine_canonical_at(address, 57), machine_canonical_at(address, 48));
}
