/* A goal: one claim, which begins unknown and which only goal_discharge can prove. */
#pragma once

#include "base/verdict.h"
#include "check/obligations/violation.h"

/* Why a goal is still open. */
typedef struct {
    const char *text;
    const vertex *at; /* or NULL */
    bool quotes;      /* the text follows that of the instruction */
} doubt;

typedef struct goal {
    enum { GOAL_OPEN, GOAL_PROVED, GOAL_REFUTED, GOAL_INAPPLICABLE } status;
    const waiver *waiver;        /* if set, it has let some of the paths off */
    const struct goal *rests_on; /* the same claim from a cut point on; or NULL */
    LIST(doubt) doubts;          /* the first few */
    violation counterexample;    /* of a refuted goal, for as long as its segment lives */
    violation_list violations;   /* all that it was asked about, likewise */
} goal;

/* Proves the goal if the solver shows that none of the violations can happen, and refutes it if one that is
 * conclusive can. Otherwise it stays open, with doubts that the arena owns. */
void goal_discharge(goal *claim, violation_list violations, arena *pool);
verdict goal_verdict(const goal *claim);
