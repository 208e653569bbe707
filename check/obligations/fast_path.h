/* Fast-path: every ordinary frame leaves by SYSRET under some setting of the features and other state. */
#pragma once

#include "check/segment/exit_paths.h"

/* The entry's SYSRET and SYSEXIT vertices, whether or not a path reaches them. The segment owns the array. */
GPtrArray *fast_exits(const segment *seg);
/* When the caller of an untouched segment is ordinary. */
term fast_path_ordinary(const segment *seg);
/* Satisfiable if it is refuted; `*refused` then holds just for a caller whom no setting gives a SYSRET. */
answer fast_path_decide(segment *seg, const GPtrArray *routes, term *refused);
