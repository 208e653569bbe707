/* Making an example fit into a machine. A solver leaves pointers at 0, where regions would overlap, and lets
 * memory change between two reads. */
#pragma once

#include "check/explain/walk.h"

/* Replaces `*values` with a model of `condition` that takes the same path, and in which, as far as can be,
 * each pointer of the last trace suffix has pages of its own, memory holds still and CR3 is the replay
 * guest's. */
void concretise(segment *seg, const exit_state *end, term condition, model **values);
/* The same for a whole walk, after as much of `wanted` as can hold. Walks that share an experiment get other
 * pages by another `first_home`. */
void concretise_walk(segment *seg, const walk *taken, term condition, term_list wanted, unsigned first_home,
                     model **values);
