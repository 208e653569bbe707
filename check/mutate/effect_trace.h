/* What a mutant and the original write once they have parted: memory, MSRs, and state that no model keeps. */
#pragma once

#include "check/mutate/effect.h"

/* Appends the effects on the paths on which `both` reach an exit, or both a handler. */
void effect_trace_compare(effect_list *effects, segment *seg, term both);
/* Likewise, for the instructions that change no state, and steer only what the CPU predicts or checks. */
void effect_trace_compare_speculation(effect_list *effects, segment *seg, term both);
