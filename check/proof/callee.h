/* What is known of a callee: what its code shows, and what the profile claims. */
#pragma once

#include "check/segment/segment.h"
#include "exec/abstract/callee_effects.h"

typedef struct callee {
    uint64_t address;
    const char *name;
    call_rule rule;
    LIST(const call_rule *) claims; /* the sections that are kinder to it than the default summary */
    const struct callee
        *read; /* the same with its code read, once some run has asked; others must not see that */
    callee_effects effects;
} callee;

/* For address 0, any callee of an indirect call. In a large image, what a handler calls is left unread. */
const callee *callee_at(const segment *seg, uint64_t address);
/* The same, read in any case. */
const callee *callee_read(const segment *seg, uint64_t address);
/* True if the profile promises something of it that a summary may rest on. */
bool callee_rule_assumes(const call_rule *stated);
/* Why no summary would be true of it, or NULL. */
const char *callee_defies_summary(const segment *seg, const state *now, const callee *called);
/* The target of the current call as far as the file can tell: the kernel repoints a static call as it runs.
 */
uint64_t callee_fixed_target(const segment *seg, const call_site *call);
/* True while an entered callee runs that is not entry code. */
bool callee_is_inside_handler(const segment *seg);
/* True if the profile leaves GS to C code, as Xen's does: that swaps the bases of a guest's two modes. */
bool callees_own_gs(const profile *rules);
/* When a function has given back the registers that the ABI has it keep. */
term callee_keeps_registers(const term *before, const term *after);
