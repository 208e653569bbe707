/* The model of the returns and of the entries, tested against the emulators. */
#pragma once

#include "diff/settings.h"
#include "result/tree/node.h"

/* Fills an <emulation>, which is refuted if any case contradicts the model. */
bool campaign_run(const campaign *plan, node *emulation, GError **error);
