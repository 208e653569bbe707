/* One way into ring 0 tried from one state, and what came of it. The host includes this too. */
#pragma once

#include "harness/guest/state.h"

/* The page of causes starts with a slot for each entry_cause. */
#define CAUSE_SLOT 4
#define CAUSE_LATE 0x200    /* a handler of one NOP, then UD2 */
#define CAUSE_INTS 0x400    /* a slot for each INT n */
#define CAUSE_INVALID 0x800 /* from here on, each byte is an invalid opcode */

#ifndef __ASSEMBLER__
/* That page is mapped twice, and a page of stack once. No other address near them is. */
#define CAUSES_LOW UINT64_C(0x6eed5000)
#define CAUSES_HIGH UINT64_C(0x7f1234567000)
#define ENTRY_STACK_PAGE UINT64_C(0xffffc90000003000)

/* The GDT has these besides the guest's own, and nothing else below ENTRY_SELECTORS_END. */
enum { ENTRY_KERNEL_CS = 0x10, ENTRY_USER_CS_32 = 0x23, ENTRY_USER_SS = 0x2b, ENTRY_USER_CS = 0x33 };
enum { ENTRY_SELECTORS_END = 0x40, ENTRY_STACK_WORDS = 6 };

/* In the order of causes.S. */
typedef enum {
    CAUSE_SYSCALL,
    CAUSE_SYSENTER,
    CAUSE_INT3,
    CAUSE_INTO,
    CAUSE_DIVIDE,
    CAUSE_STEP,
    CAUSE_UD2,
    CAUSE_LOAD_DS,
    CAUSE_LOAD_SS,
    CAUSE_READ, /* of address 0 */
    CAUSE_INTERRUPT,
    CAUSE_NMI,
    CAUSE_INT,
    CAUSE_COUNT
} entry_cause;

typedef struct {
    guest_frame from; /* RIP is at the cause's slot */
    uint64_t rcx, r11;
    uint64_t star, lstar, cstar, fmask, sysenter_eip, sysenter_esp;
    uint64_t gate[2];              /* installed under `vector` */
    uint64_t stacks[GUEST_STACKS]; /* RSP0, then the ISTs */
    uint64_t descriptor;           /* installed under `selector`, which a load of DS or SS takes */
    uint64_t breakpoint;           /* 0 for none */
    uint16_t selector, sysenter_cs;
    uint8_t cause, vector;
    uint8_t padding[2];
} entry_trial;

/* A handler traps before it has changed anything. So the first trap that the guest catches is either raised
 * in place of the event, or holds the state in which the handler starts. */
typedef struct {
    guest_frame frame;
    uint64_t rcx, r11;
    uint64_t stack[ENTRY_STACK_WORDS]; /* from the frame's RSP up; 0 where nothing was pushed */
    uint16_t error_code;               /* 0 for a page fault, whose code tells of the guest's tables alone */
    uint16_t changed;                  /* a bit for each other general register that lost its value */
    uint8_t vector;
    uint8_t stepped; /* the debug trap was a single step, not a breakpoint */
    uint8_t padding[2];
} entry_observation;

static inline int cause_takes_gate(entry_cause cause)
{
    return cause != CAUSE_SYSCALL && cause != CAUSE_SYSENTER;
}
#endif
