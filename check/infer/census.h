/* Which instructions a function, and those that it calls, contain. It only guides the choice of what to
 * enter. */
#pragma once

#include "check/segment/target.h"

typedef struct {
    bool complete;      /* nothing was left unread: no indirect jump or call, and not too much code */
    bool returns;       /* a RET was seen */
    bool stores;        /* it writes memory other than its own stack */
    bool sets_flags;    /* CLI, STI or POPF */
    bool is_privileged; /* it has another instruction that an obligation or a premise watches, such as SWAPGS
                         */
    bool disables_interrupts, swaps_gs, writes_msr;
    uint64_t fast_exit, slow_exit; /* the address of a SYSRET or SYSEXIT in it, and of an IRETQ; or 0 */
    field_set written;             /* general registers */
    unsigned size;                 /* in instructions */
} census;

enum { CENSUS_BUDGET = 2000 };

/* Reads about `budget` instructions at most. The worker owns the result. */
const census *census_of(check_worker *worker, uint64_t start, unsigned budget);
/* True if jumps alone lead from there to an exit. */
bool census_graph_exits(check_worker *worker, uint64_t start);
