/* Which of the known deviations an emulator has, whatever its name and version. Each start of it also runs a
 * fixed set of cases, the probe. A deviation that shows there, and never fails to, may excuse other cases. */
#pragma once

#include "diff/cases.h"
#include "diff/entry_cases.h"

/* As cases_run and entries_run. These also set the platform's `deviations`, or its `entry_deviations`. */
observation *probe_with_cases(platform *where, const replay_case *cases, size_t count,
                              unsigned timeout_seconds, GError **error);
entry_observation *probe_with_entries(platform *where, const entry_trial *trials, size_t count,
                                      unsigned timeout_seconds, GError **error);
