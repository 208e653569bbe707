/* The entries' traces. A kernel has a hundred entries and a dozen ways to switch, so each way is drawn once.
 */
#pragma once

#include "check/proof/entry.h"
#include "result/tree/node.h"

/* Adds to an <entry> a <trace> for each of its ends, unless this thread's `drawn` has its kind. */
void pictures_draw(node *entry, const entry_result *result, GHashTable *drawn);
/* Numbers the kinds of an <image>, and keeps the traces of only one entry of each. */
void pictures_merge(node *report);
