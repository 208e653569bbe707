/* Which summarised callee a value may be the work of. */
#pragma once

#include "check/segment/segment.h"

/* For each variable that a direct callee left in a register or in the frame, or that was loaded after it: the
 * callee's address. The segment owns the table. */
GHashTable *blame_outputs(const segment *seg);
/* True if a small callee is handed one of its caller's locals, through which it may answer. */
bool blame_may_answer_by_pointer(const segment *seg, const summary *call);
