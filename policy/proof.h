/* The proof of a policy. */
#pragma once

#include "policy/language/policy.h"
#include "result/tree/node.h"
#include "smt/solver/solver.h"

/* Adds a <policy> to the report and worsens the report's verdict. Fails if the assumptions leave nothing to
 * prove. */
bool proof_of_policy(solver *prover, const policy *rules, node *report, GError **error);
