/* A policy in ACSL. Its integers are unbounded and a policy's wrap, so only what means the same in both is
 * translated. */
#pragma once

#include "policy/language/policy.h"

/* A predicate over the macros EXITPROOF_FIELD(name, Linux's name) and EXITPROOF_LA57, which a contract
 * defines. Fails, naming the operation, where no exact translation is known. */
const char *acsl_predicate(arena *pool, const expression *condition, GError **error);

/* Defines EXITPROOF_ADMITS, the whole policy, and EXITPROOF_SOUND(chosen), an `ensures` for each clause. */
const char *acsl_policy(arena *pool, const policy *rules, GError **error);
/* The label of a clause's `ensures`. */
const char *acsl_clause_label(arena *pool, const clause *each);
