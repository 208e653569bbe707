/* The bits of CR4 that an image sets. */
#pragma once

#include "check/infer/references.h"
#include "check/segment/target.h"

address_list tables_find_cr4_writes(arena *pool, const image *kernel);
/* Runs the code around each write, and adds what it sets to the target's `tables` and `inferred`. */
void tables_read_cr4(check_target *target, arena *pool, const references *index, code *text,
                     address_list writes);
