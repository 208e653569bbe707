/* What every proof about the return instructions takes for granted. */
#pragma once

#include "result/tree/node.h"
#include "spec/x86/machine.h"

/* Adds an <assumption source="standing"> for each, but not for one that the facts lift or settle. */
void standing_record(node *parent, const machine_facts *facts);
