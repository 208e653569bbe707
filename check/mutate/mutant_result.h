/* What becomes of one mutant: the entries that run it are checked again, and compared with the original. */
#pragma once

#include "check/proof/entry.h"

typedef struct {
    node *element;     /* the <mutant> */
    GPtrArray *relied; /* the headings of the [outside] sections that explain it */
    GError *error;
} fate;

/* True if a fault planted in this entry's code would show: it reaches an exit, and is proved. */
bool fate_can_tell(const entry_result *original);
/* `originals` holds the entry_result of each of the plan's entries. Mutants may be tried in parallel. */
void fate_decide(fate *met, const plan *course, const GPtrArray *originals, const alteration *change);
