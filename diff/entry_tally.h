/* Entry cases, judged and counted. */
#pragma once

#include "diff/batches.h"
#include "diff/entry_predict.h"

match entry_tally_case(tally *counts, uint64_t number, const entry_question *asked,
                       const entry_observation *seen);
/* A batch_runner. */
void entry_tally_batch(const campaign *plan, const case_batch *batch, tally *counts, GError **error);
/* Adds an <entry-agreement>. */
node *entry_tally_record(node *emulation, emulator which, const tally *counts);
