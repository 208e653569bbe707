/* The values on which the walks of one experiment agree: a plain caller, and the kernel's own stacks and GS
 * base. */
#pragma once

#include "check/explain/walk.h"

void staging_want(term_list *wanted, term a, uint64_t value);
/* Adds what is wanted of the state that the segment starts in. */
void staging_want_entry(term_list *wanted, const segment *seg);
/* Gives the features of `seg` the values that they have in another segment. */
void staging_want_machine(term_list *wanted, const segment *seg, const segment *other, model *its_values);
/* What a gate pushes, in bytes. */
unsigned staging_pushed_bytes(const entry_point *entry);
/* Makes `*values` fit into a machine, with as much of `wanted` as can hold with `condition`, and gives their
 * walk to `until`; or NULL. */
walk *staging_walk(arena *pool, segment *seg, const event *from, const event *until, term condition,
                   term_list wanted, unsigned first_home, model **values);
