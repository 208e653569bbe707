/* Cases of the return instructions, judged and counted. */
#pragma once

#include "diff/batches.h"
#include "diff/cases.h"
#include "diff/classify.h"

void tally_case(tally *counts, predictor *oracle, platform where, uint64_t number, const replay_case *both,
                const observation *seen);
/* A batch_runner. */
void tally_batch(const campaign *plan, const case_batch *batch, tally *counts, GError **error);
/* Adds an <agreement>. */
node *tally_record(node *emulation, emulator which, const tally *counts);
