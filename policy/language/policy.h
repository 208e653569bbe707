/* A policy: the condition on the frame under which a kernel takes its fast exit. */
#pragma once

#include "spec/language/expression.h"
#include "spec/x86/return_pair.h"

typedef struct {
    const char *name;
    const expression *condition;
} clause;

typedef struct {
    const char *name;
    const char *file; /* NULL for a shipped policy or an expression */
    machine_facts facts;
    exit_instruction instruction;
    field_set clobbers;
    GPtrArray *clauses, *assumptions; /* of clause; there is at least one clause */
} policy;

/* `name` is a path or, where there is no such file, the bare name of a shipped policy, as "complete". */
const policy *policy_read(arena *pool, const char *name, GError **error);
const policy *policy_read_shipped(arena *pool, const char *name, GError **error);
const policy *policy_parse(arena *pool, const char *name, const char *text, size_t size, GError **error);
/* A policy for the default machine, with a clause for each operand of the outermost `&&`. */
const policy *policy_of_expression(arena *pool, const char *text, GError **error);

term clause_holds(const clause *one, const machine *cpu, const frame *saved);
/* Every clause but `except`, which may be NULL, holds of the frame. */
term policy_admits(const policy *rules, const machine *cpu, const frame *saved, const clause *except);
/* The policy's own assumptions hold, and CS has RPL 3. */
term policy_assumes(const policy *rules, const machine *cpu, const frame *saved);
/* The exit that a policy guards: it restores the registers from the frame, then runs the instruction. A
 * clobbered register holds what the instruction reads from it, or else 0. */
return_pair policy_return_pair(const policy *rules, const frame *saved);
