/* Adjusts a random specimen so that its instruction does not fault. */
#pragma once

#include "tests/support/test_case.h"

bool specimen_steer(specimen *made, GRand *random);
/* Of an instruction that has one. */
void specimen_set_immediate(specimen *made, uint64_t value);
