/* Which atoms a formula may be unsatisfiable without. Not trusted: leaving any out only weakens it. */
#pragma once

#include "smt/term/term.h"

/* Up to `room` sets of atoms to keep, smallest first, which the caller frees. Gives their number. */
unsigned weaken(term formula, term facts, GHashTable **kept, unsigned room);
