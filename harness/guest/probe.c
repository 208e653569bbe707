#include "harness/guest/probe.h"

#include "harness/guest/apic.h"
#include "harness/guest/guest.h"
#include "harness/guest/x86.h"

enum { DR7_FIRST = 1 };

#define NOWHERE UINT64_C(0xffffa5a5a5a5a5a5)

extern const char wait_for_interrupt[], raise_nmi[];

/* Bochs flushes its TLB at each write to a debug register, so the breakpoint stays enabled and only moves. */
void move_breakpoint(uint64_t address)
{
    if (read_dr0() != address)
        write_dr0(address);
}

void probes_stand_down(void)
{
    move_breakpoint(NOWHERE);
}

void probes_prepare(void)
{
    guest_catch_traps();
    write_apic(APIC_SPURIOUS, APIC_ENABLED);
    probes_stand_down();
    write_dr7(DR7_FIRST);
}

/* A second NMI waits for the next IRETQ, which is the launch. */
void leave_nmi_pending(void)
{
    static const guest_state raising = {
        .general = {[GUEST_RAX] = APIC_BASE + APIC_COMMAND, [GUEST_RCX] = APIC_NMI_TO_FIRST},
        .rip = (uint64_t)raise_nmi};
    guest_launch(&raising);
    write_apic(APIC_COMMAND, APIC_NMI_TO_FIRST);
}

void drain_interrupt(bool was_taken)
{
    static const guest_state waiting = {.rip = (uint64_t)wait_for_interrupt, .rflags = RFLAGS_IF};
    if (!was_taken)
        guest_launch(&waiting);
    write_apic(APIC_EOI, 0);
}

static void arm(guest_state *from, const trial *tried)
{
    move_breakpoint(tried->probe == PROBE_BREAKPOINT ? tried->breakpoint : NOWHERE);
    if (tried->probe == PROBE_INTERRUPT) {
        write_apic(APIC_COMMAND, APIC_TO_SELF | VECTOR_PROBE);
        /* STI holds the interrupt back for one instruction, which is how kernels reach SYSEXIT. */
        from->rip -= (from->rflags & RFLAGS_IF) != 0;
        from->rflags &= ~(uint64_t)RFLAGS_IF;
    }
}

static void disarm(const trial *tried, uint8_t vector)
{
    if (vector == VECTOR_DEBUG)
        write_dr6(0);
    if (tried->probe == PROBE_INTERRUPT)
        drain_interrupt(vector == VECTOR_PROBE);
}

uint16_t changed_registers(const guest_state *before, const guest_trap *after)
{
    unsigned changed = 0;
#pragma GCC unroll 16
    for (unsigned i = 0; i < GUEST_REGISTERS; i++)
        if (i != GUEST_RSP && __builtin_expect(before->general[i] != after->general[i], 0))
            changed |= 1U << i;
    return (uint16_t)changed;
}

static observation observe(const guest_state *from, uint64_t instruction, const guest_trap *trap)
{
    const uint8_t ring = trap->frame.cs == GUEST_CODE ? 0 : 3;
    return (observation){
        .rip = trap->frame.rip - (ring ? 0 : instruction),
        .rflags = trap->frame.rflags,
        .rsp = trap->frame.rsp,
        .cs = ring ? (uint16_t)trap->frame.cs : 0,
        .ss = ring ? (uint16_t)trap->frame.ss : 0,
        .error_code = trap->vector == VECTOR_PAGE ? 0 : (uint16_t)trap->error_code,
        .changed = changed_registers(from, trap),
        .vector = (uint8_t)trap->vector,
        .ring = ring,
        .stepped = trap->vector == VECTOR_DEBUG && read_dr6() & DR6_STEPPED,
    };
}

observation probe_return(guest_state *from, const trial *tried)
{
    uint64_t *const code = guest_descriptor(tried->setup.code_selector);
    uint64_t *const stack = guest_descriptor(tried->setup.stack_selector);
    *stack = tried->setup.stack_descriptor;
    *code = tried->setup.code_descriptor;
    write_msr(MSR_STAR, tried->setup.star);
    write_msr(MSR_SYSENTER_CS, tried->setup.sysenter_cs);

    const uint64_t instruction = from->rip;
    from->null_ss = tried->setup.null_ss;
    arm(from, tried);
    const observation seen = observe(from, instruction, guest_launch(from));
    disarm(tried, seen.vector);
    *code = *stack = 0;
    return seen;
}
