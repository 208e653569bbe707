#include "harness/guest/events.h"

#include "harness/guest/apic.h"
#include "harness/guest/guest.h"
#include "harness/guest/probe.h"
#include "harness/guest/x86.h"

#define USER_CODE UINT64_C(0x00affb000000ffff)
#define USER_DATA UINT64_C(0x00cff3000000ffff)
#define PRESENT (UINT64_C(1) << 47)

enum { INT3 = 0xcc, ARITHMETIC_FLAGS = 0x8d5, GATE_INTERRUPT = 0x8e, GATE_TRAP = 0x8f };

extern const uint64_t return_stubs[TRY_COUNT];

/* An INT3 at `end` brings the processor back. Unlike a debug trap, it needs no gate that is on trial. */
static const guest_trap *launch_until(const loaded_run *run, const guest_state *from, uint64_t cs,
                                      uint64_t ss, uint64_t end)
{
    const uint8_t replaced = run_replace_byte(run, end, INT3);
    const guest_trap *const trap = guest_launch_in(from, cs, ss);
    run_replace_byte(run, end, replaced);
    write_dr6(0);
    return trap;
}

static void take_trap(guest_state *now, const guest_trap *trap)
{
    for (unsigned i = 0; i < GUEST_REGISTERS; i++)
        now->general[i] = trap->general[i];
    now->rip = trap->frame.rip - (trap->vector == VECTOR_INT3);
    now->rflags = trap->frame.rflags & ~(uint64_t)RFLAGS_RF;
}

static bool is_fault(uint64_t vector)
{
    return vector >= VECTOR_DOUBLE_FAULT && vector <= VECTOR_PROTECTION;
}

/* Neither emulator raises #MC, and both raise #NP for an SS that is not present. The frames are alike. */
static uint8_t raised_as(uint64_t vector)
{
    return vector == VECTOR_MACHINE_CHECK ? VECTOR_NON_MASKABLE
           : vector == VECTOR_STACK       ? VECTOR_NOT_PRESENT
                                          : (uint8_t)vector;
}

static void set_gate(uint8_t vector, const cue *given, uint64_t ist)
{
    const uint64_t type = given->event.is_trap ? GATE_TRAP : GATE_INTERRUPT;
    uint64_t *const gate = guest_gate(vector);
    gate[0] =
        (given->to & 0xffff) | given->event.selector << 16 | ist << 32 | type << 40 | given->to >> 16 << 48;
    gate[1] = given->to >> 32;
}

/* A descriptor that is empty raises #GP. */
static void spoil_descriptors(const guest_frame *popped, uint64_t vector)
{
    *guest_descriptor((uint16_t)popped->ss) = vector == VECTOR_STACK ? USER_DATA & ~PRESENT : USER_DATA;
    *guest_descriptor((uint16_t)popped->cs) = vector == VECTOR_STACK         ? USER_CODE
                                              : vector == VECTOR_NOT_PRESENT ? USER_CODE & ~PRESENT
                                                                             : 0;
}

static bool is_own(uint64_t selector)
{
    return (uint16_t)selector >= GUEST_CODE && (uint16_t)selector < GUEST_SELECTORS_END;
}

static const guest_trap *through_gate(const loaded_run *run, const cue *given, const guest_state *from)
{
    const cue_event *const event = &given->event;
    *guest_descriptor((uint16_t)event->ss) = *guest_descriptor(GUEST_DATA);
    *guest_descriptor((uint16_t)event->cs) = *guest_descriptor(GUEST_CODE);
    *guest_descriptor((uint16_t)event->selector) = *guest_descriptor(GUEST_CODE);
    set_gate(raised_as(event->vector), given, event->ist);
    if (event->vector == VECTOR_STACK)
        set_gate(VECTOR_STACK, given, event->ist);
    const guest_trap *const trap = launch_until(run, from, event->cs, event->ss, given->to);
    guest_restore_gates();
    return trap;
}

/* On a read-only stack, gates with no IST can push neither the #GP nor the #PF that follows. */
static const guest_trap *by_double_fault(const loaded_run *run, const cue *given, const guest_state *from)
{
    const uint64_t below = (from->general[GUEST_RSP] & ~UINT64_C(15)) - 1;
    if (!given->event.ist || below / GUEST_PAGE - (given->event.stack - sizeof(guest_trap)) / GUEST_PAGE < 2)
        return NULL; /* it might be a triple fault */
    set_gate(VECTOR_PROTECTION, given, 0);
    set_gate(VECTOR_PAGE, given, 0);
    write_cr0(read_cr0() | CR0_WP);
    run_toggle_rights(run, below, PAGE_WRITABLE);
    const guest_trap *const trap = through_gate(run, given, from);
    run_toggle_rights(run, below, PAGE_WRITABLE);
    return trap;
}

static const guest_trap *by_fault(const loaded_run *run, const cue *given, const guest_state *from)
{
    if (!run_holds(run, from->general[GUEST_RSP], sizeof(guest_frame)))
        return NULL;
    const guest_frame popped = *(const guest_frame *)memory_at(from->general[GUEST_RSP]);
    if (is_own(popped.cs) || is_own(popped.ss))
        return NULL;
    spoil_descriptors(&popped, given->event.vector);
    const guest_trap *const trap =
        (given->event.vector == VECTOR_DOUBLE_FAULT ? by_double_fault : through_gate)(run, given, from);
    *guest_descriptor((uint16_t)popped.cs) = *guest_descriptor((uint16_t)popped.ss) = 0;
    return trap;
}

static const guest_trap *by_load(const loaded_run *run, const cue *given, const guest_state *from)
{
    uint64_t *const descriptor = guest_descriptor((uint16_t)given->event.loads);
    if (is_own(given->event.loads))
        return NULL;
    *descriptor = given->event.vector == VECTOR_PROTECTION ? 0 : USER_DATA & ~PRESENT;
    const guest_trap *const trap = through_gate(run, given, from);
    *descriptor = 0;
    return trap;
}

static const guest_trap *raise_event(const loaded_run *run, const cue *given, const guest_state *from)
{
    uint64_t stacks[GUEST_STACKS] = {0};
    stacks[given->event.ist] = given->event.stack;
    guest_set_stacks(stacks, (unsigned)given->event.ist);
    if (is_fault(given->event.vector))
        return (given->event.loads ? by_load : by_fault)(run, given, from);
    if (given->event.vector == VECTOR_DEBUG)
        move_breakpoint(from->rip);
    else
        leave_nmi_pending();
    const guest_trap *const trap = through_gate(run, given, from);
    probes_stand_down();
    return trap;
}

/* The arithmetic flags may have been left undefined, and the emulators differ in the RF that they push. Both
 * are made what was predicted, since the handler may copy them. */
bool event_deliver(const loaded_run *run, const cue *given, guest_state *now, guest_frame *pushed)
{
    const uint64_t flags = given->loaded.state.rflags;
    guest_state from = *now;
    from.rflags = (now->rflags & ~(uint64_t)ARITHMETIC_FLAGS) | (flags & ARITHMETIC_FLAGS);
    const guest_trap *const trap = raise_event(run, given, &from);
    if (!trap)
        return false;
    take_trap(now, trap);
    const uint64_t frame_at = now->general[GUEST_RSP] + (is_fault(given->event.vector) ? 8 : 0);
    if (trap->vector != VECTOR_INT3 || now->rip != given->to || !run_holds(run, frame_at, sizeof *pushed))
        return false;
    guest_frame *const frame = memory_at(frame_at);
    frame->rflags = (frame->rflags & ~(uint64_t)RFLAGS_RF) | (flags & RFLAGS_RF);
    *pushed = *frame;
    return pushed->rip == from.rip && pushed->rsp == from.general[GUEST_RSP];
}

bool event_return(const loaded_run *run, guest_state *now, guest_frame *reached)
{
    if (!run_holds(run, now->general[GUEST_RSP], sizeof *reached))
        return false;
    const uint64_t target = *(const uint64_t *)memory_at(now->general[GUEST_RSP]);
    guest_state from = *now;
    if (target == from.rip) /* the INT3 takes the place of this very IRETQ */
        from.rip = return_stubs[TRY_IRETQ];
    const guest_trap *const trap = launch_until(run, &from, GUEST_CODE, GUEST_DATA, target);
    if (trap->frame.cs == GUEST_CODE)
        return false;
    take_trap(now, trap);
    *reached = trap->frame;
    return true;
}

void event_forget(const cue_event *event)
{
    *guest_descriptor((uint16_t)event->cs) = *guest_descriptor((uint16_t)event->ss) = 0;
    *guest_descriptor((uint16_t)event->selector) = 0;
}

bool event_interrupt(const loaded_run *run, const guest_state *now, uint64_t sti, uint64_t at,
                     guest_frame *pushed)
{
    guest_state from = *now;
    if (sti) { /* run again, so that the processor decides how long it holds the interrupt back */
        from.rip = sti;
        from.rflags &= ~(uint64_t)(RFLAGS_IF | RFLAGS_TF);
    }
    write_apic(APIC_COMMAND, APIC_TO_SELF | VECTOR_PROBE);
    const guest_trap *const trap = launch_until(run, &from, GUEST_CODE, GUEST_DATA, at);
    const bool is_taken = trap->vector == VECTOR_PROBE;
    *pushed = trap->frame;
    drain_interrupt(is_taken);
    return is_taken && pushed->rip == at;
}
