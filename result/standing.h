/* What every proof takes for granted. */
#pragma once

#include "base/premise.h"
#include "result/tree/node.h"
#include "spec/x86/machine.h"

/* Adds an <assumption>. */
node *premise_record(node *parent, const premise *taken, const char *source);
/* Those of the model of the return instructions, but not one that the facts lift or settle. `interfering` has
 * a bit for each vector that was run inside entry and exit code. */
void standing_record(node *parent, const machine_facts *facts, bool may_use_fred, uint32_t interfering);
/* Those of running an image's code. */
void standing_record_for_code(node *parent);
