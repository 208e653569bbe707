/* Which flags kernel code can run with, from the instructions that set them. */
#pragma once

#include "check/segment/target.h"

/* True if the function has an STI from which it can get to a call of `callee`. */
bool sti_reaches_call(check_worker *worker, uint64_t function, uint64_t callee);
/* Likewise for an instruction that changes a GS base, a selector or the flags. */
bool machine_changes_before_call(check_worker *worker, uint64_t function, uint64_t callee);
/* True if no entry begins with interrupts on, and no STI reaches a call, a return or an unknown jump. */
bool sti_is_always_undone(const check_target *target, check_worker *worker);
/* True if the image has no POPF. */
bool flags_are_never_popped(const check_target *target);
/* And no STD, and the entries' handlers are in it. */
bool flags_never_have_df(const check_target *target, check_worker *worker);
/* True if some path of the function sets the GS base before it calls anything or uses the base. */
bool sets_gs_before_use(check_worker *worker, uint64_t function);
/* True if the image holds a whole kernel, in which nothing but entry code goes through GS. */
bool only_entries_use_gs(const check_target *target, check_worker *worker);
