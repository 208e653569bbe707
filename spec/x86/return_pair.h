/* One return to user mode beside its reference, and the obligations that compare the two. */
#pragma once

#include "spec/x86/frame.h"
#include "spec/x86/machine.h"
#include "spec/x86/obligation.h"
#include "spec/x86/returns.h"

const char *exit_name(exit_instruction instruction); /* "sysexit" for both widths */

typedef struct {
    exit_instruction instruction;
    /* The general registers and RFLAGS as the instruction finds them; the other fields are not read. */
    frame live;
    /* For IRETQ: RIP, CS, RFLAGS, RSP and SS as they stand on the stack. */
    frame popped;
    /* The reference restores this frame and runs IRETQ with the kernel's TF and NT clear. */
    frame reference;
    field_set clobbers;
    term on_second_gdt; /* when the machine's second GDT is the one loaded; NULL for never */
} departure;

/* Equivalence, single-step or no-kernel-fault, for both vendors. Where the reference enters 32-bit code, RSP
 * is compared on 32 bits. An instruction that the vendor lacks in long mode is judged on the other vendor
 * alone. */
term departure_keeps(const machine *cpu, const departure *leaving, obligation which);
/* The registers and RFLAGS as the user gets them, and the RIP, CS and SS at which they run. */
frame departure_arrival(const machine *cpu, const departure *leaving);
/* Holds unless the exit faults in ring 0, or, for `in_64_bit_mode`, when it enters 64-bit code. */
term departure_completes(const machine *cpu, const departure *leaving);
term departure_in_64_bit_mode(const machine *cpu, const departure *leaving);

/* What the model is given for the exit itself and for the reference, descriptors included. */
return_input departure_exit_input(const machine *cpu, const departure *leaving);
return_input departure_reference_input(const machine *cpu, const departure *leaving);
outcome departure_exit_outcome(const machine *cpu, const departure *leaving);
outcome departure_reference_outcome(const machine *cpu, const departure *leaving);
/* One field's share of equivalence. Only SYSRET and SYSEXIT are excused their clobbers. */
term departure_field_agrees(const departure *leaving, const outcome *actual, const outcome *reference,
                            field which);
