/* Which of the file's data a run was wrong to rely on, since code that it did not run may change it. */
#pragma once

#include "check/infer/boot_step.h"
#include "check/infer/references.h"

typedef struct {
    bool doubts_flags; /* a variable that holds 0 or 1, and that no code writes, may be the boot loader's */
    address_list dead; /* functions that never run */
    bool may_repeat;   /* the code may have run before, so what it writes is not as in the file */
} boot_trust;

/* Makes that data unknown, and is true if there was any: the run is then to be made again. */
bool boot_distrust_reads(boot_data *data, const references *index, const boot_log *log, boot_trust trust);
