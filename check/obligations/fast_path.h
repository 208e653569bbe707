/* What fast-path means by an ordinary caller, which `review` measures too. */
#pragma once

#include "check/segment/segment.h"

/* When the caller of an untouched segment is ordinary. */
term fast_path_ordinary(const segment *seg);
