/* The vector registers, kept as words of a region that no address reaches. So they cost nothing until they
 * are used, and an interrupt leaves them unknown, as it does memory. */
#pragma once

#include "exec/memory/state.h"

term vector_read(address_space *space, state *now, unsigned word);
/* `value` is NULL if it is not known. */
void vector_write(address_space *space, state *now, unsigned word, term value);
/* After a summarised call, even of a callee that keeps memory. */
void vectors_forget(address_space *space, state *now);
