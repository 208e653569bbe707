/* The result as SARIF 2.1.0: a result for each claim that is refuted, unknown or waived. */
#pragma once

#include "base/error.h"
#include "result/tree/node.h"

char *sarif_render(const node *report, GError **error);
