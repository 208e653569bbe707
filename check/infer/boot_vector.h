/* The XMM registers in set-up code. Compilers copy gates with them, and build several at once. */
#pragma once

#include "check/infer/boot_state.h"
#include "exec/isa/isa.h"

/* False if the instruction is left to exec/isa; any XMM register that it writes is then unknown. */
bool boot_vector_step(boot_state *state, execution *run);
void boot_vector_forget(boot_state *state);
