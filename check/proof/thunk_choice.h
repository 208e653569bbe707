/* Which return thunks boot can select: the values that the image's code stores in the variable for that. */
#pragma once

#include "check/segment/target.h"

/* Appends them. False if a store was found whose value is not one of some constants. */
bool thunk_choices_find(const check_target *target, code *text, uint64_t variable, address_list *found);
