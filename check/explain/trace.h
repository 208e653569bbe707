/* One path as a reviewer draws it: whose GS base, page tables and stack are loaded, and whether interrupts
 * are on, from each instruction that changes one of them. */
#pragma once

#include "check/obligations/violation.h"
#include "result/tree/node.h"

/* Adds a <trace> of the path that the values take to `until`, or else to the violation. With a violation,
 * `parent` is its counterexample, and the stages in which it lies are marked. */
void trace_record(node *parent, segment *seg, const event *until, const violation *broken, model *values);
/* Equal for entries that arrive alike, switch by the same instructions in the same order, and end alike. */
const char *trace_kind(const segment *seg);
