/* What was proved of an image's thunks, and what is left to assume. */
#pragma once

#include "check/segment/target.h"
#include "result/tree/node.h"

void thunk_claims_record(node *report, const check_target *target);
