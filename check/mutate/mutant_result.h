/* What becomes of one mutant: the entries that run it are checked again, and compared with the original. */
#pragma once

#include "check/proof/entry.h"
#include "result/tree/node.h"

typedef struct {
    node *element; /* the <mutant> */
    arena *pool;
    heading_list premises; /* the [outside] sections that explain it */
    GError *error;
} mutant_result;

/* True if a fault planted in this entry's code would show: it reaches an exit, and is proved. */
bool mutant_result_can_tell(const entry_result *original);
/* `originals` holds the result of each of the target's entries. Mutants may be tried in parallel. */
void mutant_result_decide(mutant_result *met, const check_target *target, entry_result_list originals,
                          const alteration *change);
