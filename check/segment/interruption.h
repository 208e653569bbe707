/* The classes of state in which an event can find entry and exit code. Each gate is run once a class. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A stack, by where its top comes from. */
typedef struct {
    enum {
        STACK_UNNAMED,
        STACK_OF_USER,
        STACK_OF_TSS, /* `number` is 0 for RSP0, or else the IST's */
        STACK_AT,     /* `number` is its address */
        STACK_IN_WORD /* `number` is the address of the word that points at it */
    } kind;
    bool is_per_cpu; /* so an address is an offset from the GS base */
    uint64_t number;
} stack_top;

typedef struct {
    enum { GS_KERNELS, GS_USERS, GS_LOST /* neither base is the kernel's */ } gs;
    bool under_fred;
    bool on_user_cr3;
    bool may_have_df; /* although the kernel's own code never sets it */
    bool has_interrupts_off;
    stack_top stack;
    uint64_t faulting; /* the instruction whose fault the event is; or 0 */
    /* The rest follows from that address. */
    bool is_of_load;         /* it loads GS; otherwise it is a return to user mode */
    uint64_t fixup;          /* where the handler has the gate return to; or 0 */
    const char *unrecovered; /* if set, why there is none although one is needed */
    const char *lost[2]; /* if set, why it will not do with the GS bases as found, and with them swapped */
} interruption;

/* What becomes of a load of GS in one run of its function. */
typedef struct {
    uint64_t load;
    uint64_t fixup; /* 0 if it does not fault */
    bool swaps;     /* the gate gives the GS bases back swapped */
} load_fault;
