/* Reading the IDT, the TSS and CR4 from an image's set-up code. */
#pragma once
#include "check/segment/target.h"

/* Fills in the target's `tables` unless they have been, and adds what was found to its `inferred`. */
void tables_read(check_target *target, check_worker *worker);
