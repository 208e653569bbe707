/* Which of the file's data a run was wrong to rely on, since code that it did not run may change it. */
#pragma once

#include "check/infer/boot_step.h"
#include "check/infer/references.h"

/* Makes that data unknown, and is true if there was any: the run is then to be made again. With `flags_too`,
 * a variable that holds 0 or 1 and that no code writes is taken for a setting of the boot loader's. */
bool boot_distrust_reads(boot_data *data, const references *index, const boot_log *log, bool flags_too);
