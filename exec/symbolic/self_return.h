/* An IRETQ to the next instruction, by which a kernel unblocks NMIs. */
#pragma once

#include "exec/symbolic/executor.h"

/* False if the exit instruction at `run->at` is not surely one. Otherwise it is run if it only loads RSP and
 * a null SS, and ends the path if it may do more. */
bool self_return_run(executor *run, state *now);
