/* Turns what Frama-C wrote about a unit into verdicts. */
#pragma once

#include "frama/wp/wp.h"
#include "result/tree/node.h"

/* Adds a <function> for each of the proof's functions. `output` is NULL for a unit that was stopped. */
void judge_unit(node *hooks, unit *part, const wp_output *output);
