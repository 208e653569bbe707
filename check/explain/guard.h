/* The condition under which a route is taken, in terms of the frame: the guard, recovered from the machine
 * code. */
#pragma once

#include "check/segment/exit_paths.h"
#include "result/tree/node.h"
#include "smt/term/rewrite.h"

typedef struct {
    frame fields; /* one variable for each field, whichever call last rewrote it */
    rewriter *pass;
    term exact;     /* over those, the features and other state */
    term condition; /* with the other state left out, where it does not meet the frame in one test */
} recovered_guard;

/* The segment owns the result. */
const recovered_guard *guard_of(segment *seg, const exit_paths *paths);
/* Adds <admitted-when> to the route's element, and a <decision> for each of its tests to the entry's. */
void guard_record(node *route_element, node *entry_element, segment *seg, const exit_paths *paths);
