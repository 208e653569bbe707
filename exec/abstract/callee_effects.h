/* What can be told of a function, and of those that it calls, by reading it without running it. */
#pragma once

#include "exec/flow/code.h"

typedef struct {
    bool complete;      /* nothing was left unread: no indirect jump or call, and not too much code */
    bool returns;       /* a RET was seen */
    bool stores;        /* it writes memory other than its own stack */
    bool is_privileged; /* it has an instruction that the obligations watch, such as CLI or SWAPGS */
    bool disables_interrupts, enables_interrupts; /* somewhere in it */
    unsigned swaps_gs;                            /* how many SWAPGS it has */
    bool writes_msr;
    bool is_unbalanced; /* it pops its return address, or returns with more on the stack than it found */
    uint64_t fast_exit, slow_exit; /* the address of a SYSRET or SYSEXIT in it, and of an IRETQ; or 0 */
    field_set written;             /* general registers */
    unsigned size;                 /* in instructions */
} callee_effects;

/* Reads at most about `budget` instructions. */
callee_effects callee_effects_of(code *text, uint64_t start, unsigned budget);
