/* The pages that a call touches under the user's CR3, which the user's page tables must therefore map. */
#pragma once

#include "result/tree/node.h"
#include "review/ordinary.h"

bool pages_switched_by(const instruction *decoded);
/* Adds a <page> for each, and to `cost` how many there are and whether any gives away the kernel's base. */
void pages_record(node *cost, const ordinary_path *path);
