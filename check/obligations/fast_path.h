/* Fast-path: every ordinary frame leaves by SYSRET under some setting of the features and other state. */
#pragma once

#include "check/segment/exit_paths.h"

/* The entry's SYSRET and SYSEXIT vertices, whether or not a path reaches them. The trial owns the array. */
GPtrArray *fast_exits(const trial *run);
/* When the caller of an untouched trial is ordinary. */
term fast_path_ordinary(const trial *run);
/* Satisfiable if it is refuted; `*refused` then holds just for a caller whom no setting gives a SYSRET. */
answer fast_path_decide(trial *run, const GPtrArray *routes, term *refused);
