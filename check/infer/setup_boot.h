/* The MSR writes of a kernel that no reader knows, by the interpreter of set-up code. */
#pragma once

#include "check/infer/setup.h"

/* Runs these functions; or, if there are none, the code around each WRMSR. The target owns the list. */
msr_write_list setup_boot_writes(const check_target *target, check_worker *worker, address_list functions);
