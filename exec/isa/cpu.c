#include "exec/isa/cpu.h"

/* The flags that have a register of their own, lowest bit first. */
static const struct {
    cpu_register which;
    flag bit;
} separate_flags[] = {
    {CPU_CF, FLAG_CF}, {CPU_PF, FLAG_PF}, {CPU_AF, FLAG_AF}, {CPU_ZF, FLAG_ZF},
    {CPU_SF, FLAG_SF}, {CPU_IF, FLAG_IF}, {CPU_DF, FLAG_DF}, {CPU_OF, FLAG_OF},
};

term step_rflags(const term *cpu)
{
    const term system = cpu[CPU_SYSTEM_FLAGS];
    term low = cpu[CPU_CF];
    for (size_t i = 1; i < G_N_ELEMENTS(separate_flags); i++) {
        const unsigned gap = separate_flags[i].bit - low->width;
        if (gap > 0)
            low = term_concat(term_extract(system, low->width, gap), low);
        low = term_concat(cpu[separate_flags[i].which], low);
    }
    return term_concat(term_extract(system, low->width, 64 - low->width), low);
}

void step_set_rflags(term *cpu, term rflags)
{
    uint64_t separate = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(separate_flags); i++) {
        cpu[separate_flags[i].which] = term_extract(rflags, separate_flags[i].bit, 1);
        separate |= FLAG_MASK(separate_flags[i].bit);
    }
    cpu[CPU_SYSTEM_FLAGS] = term_with(OP_AND, rflags, ~separate);
}
