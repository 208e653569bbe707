/* The one path that an ordinary call takes. */
#pragma once

#include "check/proof/entry.h"

typedef enum { ISOLATION_OFF, ISOLATION_ON, ISOLATION_COUNT } isolation;

typedef struct {
    segment *seg;
    model *values;
    GPtrArray *events; /* its steps, loads and stores, in order */
    exit_instruction exit;
} ordinary_path;

/* Unsatisfiable if no ordinary call returns under this setting. The segment owns what `path` holds. */
answer ordinary_find(const entry_result *checked, isolation setting, ordinary_path *path);
