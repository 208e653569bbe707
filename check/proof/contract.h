/* A callee's contract at one call: what its code shows, then what a profile claims and the code does not
 * belie. */
#pragma once

#include "check/proof/callee.h"

typedef struct {
    callee_effects effects;
    call_rule claimed;
    const char *doubt; /* if set, why the effects are only hoped for; then they prove nothing */
} contract;

/* Notes each claim that it rests on, as proved or as a premise. `address` is 0 for an indirect call. */
contract contract_at(segment *seg, const state *now, const callee *called, uint64_t address);
/* The profile's last [call] section with this value of `interrupts` for one of the names that stand for a
 * kind of callee; or NULL. */
const call_rule *contract_claim_of_kind(const profile *rules, const char *kind, choice interrupts);
