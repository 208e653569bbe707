#include "tests/support/table_facts.h"

#include "spec/x86/msr.h"

#include <inttypes.h>

void print_gate(const image *kernel, unsigned vector, gate through)
{
    static const char *const TYPES[] = {"invalid", "interrupt", "trap"};
    g_autofree char *place = image_locate(kernel, through.address);
    g_print("gate %u %s %s dpl %u ist %u cs 0x%x\n", vector, place, TYPES[through.type], through.dpl,
            through.ist, through.selector);
}

void print_stack(unsigned number, uint64_t top)
{
    if (top)
        g_print("stack %u 0x%" PRIx64 "\n", number, top);
}

void print_msr(const image *kernel, uint32_t index, uint64_t value)
{
    static const char *const SYSENTER[] = {"SYSENTER_CS", "SYSENTER_ESP", "SYSENTER_EIP"};
    static const char *const SYSCALL[] = {"STAR", "LSTAR", "CSTAR", "FMASK"};
    g_autofree char *place = image_locate(kernel, value);
    g_print("msr %s %s\n", index >= MSR_STAR ? SYSCALL[index - MSR_STAR] : SYSENTER[index - MSR_SYSENTER_CS],
            place);
}
