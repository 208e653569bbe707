/* Running a segment. */
#pragma once

#include "check/segment/segment.h"

segment *segment_run(const check_target *target, check_worker *worker, const entry_point *entry,
                     segment_mode mode, advisor advice);
