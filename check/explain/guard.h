/* The condition under which a route is taken, in terms of the frame: the guard, recovered from the machine
 * code. */
#pragma once

#include "check/segment/exit_paths.h"
#include "smt/term/rewrite.h"

typedef struct {
    frame fields; /* one variable for each field, whichever call last rewrote it */
    rewriter *pass;
    term exact;     /* over those, the features and other state */
    term condition; /* with the other state left out, where it does not meet the frame in one test */
} admission;

/* The trial owns the result. */
const admission *admitted_by(trial *run, const route *way);
/* Adds <admitted-when> to the route's element, and a <decision> for each of its tests to the entry's. */
void admitted_record(node *route_element, node *entry_element, trial *run, const route *way);
