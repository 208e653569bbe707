/* The IDT and the TSS of a kernel that no reader knows: finding its set-up code, and running it. */
#pragma once

#include "check/infer/references.h"
#include "check/infer/tables_found.h"

void tables_search(found_tables *found, arena *pool, const references *index, code *text);
