/* The program that turns an array of entry trials into an array of their observations. */
#include "harness/guest/apic.h"
#include "harness/guest/entry_trial.h"
#include "harness/guest/guest.h"
#include "harness/guest/probe.h"
#include "harness/guest/x86.h"

enum { PAGE_WORDS = GUEST_PAGE / sizeof(uint64_t), GUEST_RBX = 3 };

extern const char cause_page[];

static uint64_t root[PAGE_WORDS] __attribute__((aligned(GUEST_PAGE)));
static uint64_t stack_page[PAGE_WORDS] __attribute__((aligned(GUEST_PAGE)));

static const guest_trap *through_msrs(const guest_state *from, const entry_trial *tried)
{
    write_msr(MSR_STAR, tried->star);
    write_msr(MSR_LSTAR, tried->lstar);
    write_msr(MSR_CSTAR, tried->cstar);
    write_msr(MSR_FMASK, tried->fmask);
    write_msr(MSR_SYSENTER_CS, tried->sysenter_cs);
    write_msr(MSR_SYSENTER_EIP, tried->sysenter_eip);
    write_msr(MSR_SYSENTER_ESP, tried->sysenter_esp);
    return guest_launch_in(from, tried->from.cs, tried->from.ss);
}

static const guest_trap *through_gate(const guest_state *from, const entry_trial *tried)
{
    guest_set_stacks(tried->stacks, tried->gate[0] >> 32 & 7);
    if (tried->cause == CAUSE_NMI)
        leave_nmi_pending();
    if (tried->cause == CAUSE_INTERRUPT)
        write_apic(APIC_COMMAND, APIC_TO_SELF | tried->vector);

    uint64_t *const gate = guest_gate(tried->vector), *const descriptor = guest_descriptor(tried->selector);
    const uint64_t catching = gate[0];
    gate[0] = tried->gate[0];
    gate[1] = tried->gate[1];
    *descriptor = tried->descriptor;
    const guest_trap *const trap = guest_launch_in(from, tried->from.cs, tried->from.ss);
    gate[0] = catching;
    gate[1] = *descriptor = 0;

    if (tried->cause == CAUSE_INTERRUPT)
        write_apic(APIC_EOI, 0);
    return trap;
}

/* Leaves zeros, so that no trial sees another's frame. */
static void take_stack(uint64_t rsp, uint64_t words[ENTRY_STACK_WORDS])
{
    const bool is_mapped = rsp - ENTRY_STACK_PAGE <= GUEST_PAGE - ENTRY_STACK_WORDS * sizeof *words;
    volatile uint64_t *const stack = memory_at(rsp);
    for (size_t i = 0; i < ENTRY_STACK_WORDS; i++) {
        words[i] = is_mapped ? stack[i] : 0;
        if (is_mapped)
            stack[i] = 0;
    }
}

static void observe(const guest_state *from, const guest_trap *trap, entry_observation *seen)
{
    seen->frame = trap->frame;
    seen->rcx = trap->general[GUEST_RCX];
    seen->r11 = trap->general[GUEST_R11];
    take_stack(trap->frame.rsp, seen->stack);
    seen->error_code = trap->vector == VECTOR_PAGE ? 0 : (uint16_t)trap->error_code;
    seen->changed = changed_registers(from, trap) & (uint16_t) ~(1U << GUEST_RCX | 1U << GUEST_R11);
    seen->vector = (uint8_t)trap->vector;
    seen->stepped = trap->vector == VECTOR_DEBUG && read_dr6() & DR6_STEPPED;
}

static void try_one(guest_state *from, const entry_trial *tried, entry_observation *seen)
{
    from->general[GUEST_RAX] = tried->selector;
    from->general[GUEST_RCX] = tried->rcx;
    from->general[GUEST_R11] = tried->r11;
    from->general[GUEST_RSP] = tried->from.rsp;
    from->rflags = tried->from.rflags;
    from->rip = tried->from.rip;
    if (tried->breakpoint)
        move_breakpoint(tried->breakpoint);
    else
        probes_stand_down();
    observe(from, (cause_takes_gate(tried->cause) ? through_gate : through_msrs)(from, tried), seen);
    if (read_dr6() & DR6_STEPPED)
        write_dr6(0);
}

static void prepare(void)
{
    guest_tables_reset(root);
    guest_map(root, CAUSES_LOW, cause_page, PAGE_USER);
    guest_map(root, CAUSES_HIGH, cause_page, PAGE_USER);
    guest_map(root, ENTRY_STACK_PAGE, stack_page, PAGE_WRITABLE);
    write_cr3((uint64_t)root);
    probes_prepare();
    *guest_descriptor(ENTRY_KERNEL_CS) = *guest_descriptor(GUEST_CODE);
    *guest_descriptor(ENTRY_USER_CS_32) = 0x00cffb000000ffff;
    *guest_descriptor(ENTRY_USER_SS) = 0x00cff3000000ffff;
    *guest_descriptor(ENTRY_USER_CS) = 0x00affb000000ffff;
}

void guest_main(const void *input, size_t input_size, void *output)
{
    prepare();
    /* Upper halves do not survive 32-bit mode. */
    guest_state from;
    for (uint64_t i = 0; i < GUEST_REGISTERS; i++)
        from.general[i] = i == GUEST_RBX ? 0 : 0x01010101 * (i + 1);
    const entry_trial *const trials = input;
    entry_observation *const seen = output;
    for (size_t i = 0; i < input_size / sizeof(entry_trial); i++)
        try_one(&from, &trials[i], &seen[i]);
}
