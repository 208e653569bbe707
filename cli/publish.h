/* Showing a result: on the terminal, and in the report files that were asked for. */
#pragma once

#include "base/arena.h"
#include "cli/command.h"

/* Fails, before any work is done, if a report could not be written or would replace an input. */
bool publish_prepare(arena *pool, const options *given, GError **error);
bool publish(const options *given, const node *report, GError **error);

/* A run that fails must not leave an earlier run's reports to be taken for its own. The first notes the
 * reports that this run is to replace. The second removes those that it has not come to write, and does not
 * allocate. */
void publish_find_old(arena *pool, const options *given);
void publish_withdraw(void);
