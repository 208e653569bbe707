/* One observation of an entry held against the model. */
#pragma once

#include "diff/entry_predict.h"
#include "diff/match.h"

match_found entry_classify(const entry_question *asked, const entry_effect *predicted,
                           const entry_observation *seen);
