/* Addresses as a profile would write them. The target's arena owns the text. */
#pragma once

#include "check/segment/segment.h"

/* The symbol that begins there, if a profile can name it; else the number. */
const char *address_name(const check_target *target, uint64_t address);
/* The same for a formula, which may add an offset. */
const char *address_formula(const check_target *target, uint64_t address);
/* Where a run-to-user function finds its frame. */
const char *resumption_formula(const check_target *target, const resumption *taken);
