/* Calls: what is known of a callee, and what one that is not entered may do. */
#pragma once

#include "check/segment/segment.h"
#include "exec/abstract/callee_effects.h"

typedef struct {
    uint64_t address;
    const char *name;
    call_rule rule;
    heading_list assumed; /* the sections that are kinder to it than the default summary */
    callee_effects effects;
} callee;

/* For address 0, any callee of an indirect call. */
const callee *callee_at(const segment *seg, uint64_t address);
/* True if the profile promises something of it that a summary may rest on. */
bool callee_rule_assumes(const call_rule *stated);
/* Why no summary would be true of it, or NULL. */
const char *callee_defies_summary(const segment *seg, const state *now, const callee *called);
/* The target of the current call as far as the file can tell: the kernel repoints a static call as it runs.
 */
uint64_t callee_fixed_target(const segment *seg, const call_site *call);

/* The monitor's two hooks for calls; `context` is the segment. */
term callee_enters(void *context, state *now, const call_site *call);
void callee_summarise(void *context, state *now, const call_site *call);
/* Takes the frame to hold anything from here on, which covers every store into it so far. */
void callee_havoc_frame(segment *seg, state *now);
/* True while a callee runs whose stores into the frame are meant. */
bool callee_may_edit_frame(const segment *seg);
