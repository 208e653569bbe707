/* A test that a guard lacks, as instructions to add. */
#pragma once

#include "check/explain/counterexample.h"
#include "check/segment/exit_paths.h"

/* Adds a <missing-test>. It has a place and instructions if the code shows how it addresses the slot. */
void guard_patch_record(node *example, segment *seg, const exit_state *end, const remedy *cure);
