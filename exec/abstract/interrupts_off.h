/* The contract "called with interrupts off, it does not enable them", read from a function and all that it
 * calls.
 *
 * A branch on flags that were saved with interrupts off goes one way only, also where the flags pass as an
 * argument or a result. Paths that never return do not count. */
#pragma once

#include "exec/flow/code.h"

typedef struct {
    bool is_read;        /* false if there was too much code, and then the rest means nothing */
    uint64_t enables_at; /* an instruction that may enable them; or 0 */
    unsigned depth;      /* of that: 1 in the function's own code, 2 in a callee's, and so on */
    /* The contract holds only if these keep it too: indirect calls and jumps, and deep in its callees the
     * tests of saved flags whose origin is lost. Sorted. */
    address_list unread;
    bool is_guess; /* it does so by a POPF of a word that a pointer may have reached */
} interrupts_contract;

/* The contracts of one image, on the machines that lack these features. Calls of the `vouched` functions are
 * left unread. Threads may share it. */
typedef struct contract_cache contract_cache;
contract_cache *contract_cache_new(arena *pool, const image *kernel, address_list absent,
                                   address_list vouched);
/* `returning` is the calling thread's, for never_returns. */
const interrupts_contract *interrupts_contract_of(contract_cache *known, uint64_t start,
                                                  GHashTable *returning);
