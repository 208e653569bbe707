/* `exitproof review BASE..TIP IMAGE --build COMMAND`: each commit built, and reviewed against the one before.
 */
#pragma once

#include "cli/command.h"

/* A new <review> with a <series> in it. */
node *review_series(const options *given, GError **error);
