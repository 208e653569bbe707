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
} return_pair;

/* Equivalence, single-step or no-kernel-fault, for both vendors. Where the reference enters 32-bit code, RSP
 * is compared on 32 bits. An instruction that the vendor lacks in long mode is judged on the other vendor
 * alone. */
term return_pair_keeps(const machine *cpu, const return_pair *leaving, obligation which);
/* The registers and RFLAGS as the user gets them, and the RIP, CS and SS at which they run. */
frame return_pair_arrival(const machine *cpu, const return_pair *leaving);
/* Holds unless the exit faults in ring 0, or, for `in_64_bit_mode`, when it enters 64-bit code. */
term return_pair_completes(const machine *cpu, const return_pair *leaving);
term return_pair_in_64_bit_mode(const machine *cpu, const return_pair *leaving);

/* What the model is given for the exit itself and for the reference, descriptors included. */
return_input return_pair_exit_input(const machine *cpu, const return_pair *leaving);
return_input return_pair_reference_input(const machine *cpu, const return_pair *leaving);
outcome return_pair_exit_outcome(const machine *cpu, const return_pair *leaving);
outcome return_pair_reference_outcome(const machine *cpu, const return_pair *leaving);
/* One field's share of equivalence. Only SYSRET and SYSEXIT are excused their clobbers. */
term return_pair_field_agrees(const return_pair *leaving, const outcome *actual, const outcome *reference,
                              field which);
