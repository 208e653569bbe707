/* The half of nmi-safe that needs two runs: what an event writes, against what the interrupted code has yet
 * to read. */
#pragma once

#include "check/obligations/violation.h"
#include "check/proof/situation.h"

/* `seg` is the gate's run for the class of these situations. Entries follow the `trusted` words as pointers.
 */
void overwrites_find(segment *seg, situation_list interrupted, word_set trusted, violation_list *found);
/* Only the CPU's own pushes there. That is all that matters of a fault, which does not go back. */
void overwrites_find_on_users_stack(segment *seg, situation_list interrupted, violation_list *found);
/* When the event arrives at one of them. Unless `when` depends on that, the first stands for all. */
term arrives_at(const segment *seg, situation_list interrupted, term when);
/* `when`, narrowed to that. */
term arriving_at(const segment *seg, situation_list interrupted, term when);
