/* The one path that an ordinary call takes. */
#pragma once

#include "check/proof/entry.h"

typedef enum { ISOLATION_OFF, ISOLATION_ON, ISOLATION_COUNT } isolation;

typedef struct {
    trial *run;
    model *values;
    GPtrArray *events; /* its steps, loads and stores, in order */
    exit_instruction exit;
} ordinary_path;

/* Unsatisfiable if no ordinary call returns under this setting. The trial owns what `path` holds. */
answer ordinary_find(const entry_trials *trials, isolation setting, ordinary_path *path);
