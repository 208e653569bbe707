/* A flag that an instruction leaves undefined, or that VERW sets, is the emulator's to choose. */
#pragma once

#include "exec/isa/cpu.h"
#include "smt/term/model.h"

/* Adds the bits that a replay loads with these registers, from `first` to `last`. */
void given_flags_add(term_list *given, const term *cpu, unsigned first, unsigned last);
/* True if the value would be another with some flag that is not given. */
bool rests_on_free_flag(term_list given, term a, model *values);
