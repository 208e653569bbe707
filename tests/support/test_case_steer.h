/* Adjusts a random test case so that its instruction does not fault. */
#pragma once

#include "tests/support/test_case.h"

bool test_case_steer(test_case *made, GRand *random);
/* Of an instruction that has one. */
void test_case_set_immediate(test_case *made, uint64_t value);
