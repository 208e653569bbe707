/* What an ordinary call runs, as counts. */
#pragma once

#include "result/tree/node.h"
#include "review/ordinary.h"

/* A new <cost>, or NULL if no ordinary call returns under this setting. */
node *cost_of(const entry_result *checked, isolation setting);
