/* The frames that usually refute a guard, tried by evaluation: far cheaper than shrinking with the solver. */
#pragma once

#include "smt/term/model.h"
#include "spec/x86/return_pair.h"

/* Are the words that a guess varies plain variables? */
bool guess_is_possible(const return_pair *leaving);
/* Rewrites the model's frame, vendor and width to the plainest guess under which `goal` holds: the ordinary
 * frame, or that with one word changed. If there is none, returns false and leaves the model of no use. */
bool guess_frame(const machine *cpu, const return_pair *leaving, term goal, model *example);
