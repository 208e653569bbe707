/* Bourdoncle's weak topological order, which tells where paths can be merged and where loops close. */
#pragma once

#include "base/arena.h"
#include "exec/flow/cfg.h"

/* Orders the `count` vertices that can be reached from `start`, numbered 0 to count - 1 in `position`. */
cfg order_vertices(arena *pool, vertex *start, unsigned count);
