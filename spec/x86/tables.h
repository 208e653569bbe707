/* What an image's set-up code leaves in the IDT, the TSS and CR4. */
#pragma once
#include "base/list.h"
#include "spec/x86/gate.h"

/* A gate that a vector may have once user mode exists. It has several where the machine decides. */
typedef struct {
    unsigned vector;
    gate through;
    uint64_t written_at; /* the instruction; 0 for a gate that is in the file's data */
} installed_gate;

typedef struct {
    LIST(installed_gate) gates;     /* the present ones, by vector */
    const char *doubt;              /* if set, why the IDT may have others */
    uint64_t idt, tss;              /* where the boot CPU's are in the image; 0 if that is not known */
    uint64_t stacks[1 + IST_COUNT]; /* the boot CPU's RSP0 and ISTs; 0 where no constant was found */
    bool is_unset[1 + IST_COUNT];   /* the slot is seen to stay 0 */
    /* The bits of CR4 that some write is seen to set, and those that one may set for all that is known. */
    uint64_t cr4_set, cr4_unknown;
} machine_tables;

enum { TSS_SIZE = 104 };

/* Where the TSS holds RSP0, for slot 0, or else that IST. */
static inline uint64_t tss_stack_offset(unsigned slot)
{
    return slot ? 36 + 8 * (slot - 1) : 4;
}
