/* Where an emulator's entries are known to depart from the manuals; diff/deviation.h has the returns'. */
#pragma once

#include "diff/entry_predict.h"
#include "diff/match.h"

typedef struct {
    const char *name;
    const char *instead; /* completes "the emulator ..." */
    /* Turns the model's prediction into the emulator's; false where the rule has nothing to say. */
    bool (*apply)(const entry_question *asked, entry_effect *predicted);
} entry_deviation;

extern const entry_deviation ENTRY_DEVIATIONS[];
extern const unsigned ENTRY_DEVIATION_COUNT;

/* Applies those of `allowed`, in order. Returns the ones that had a say. */
deviation_set entry_deviations_apply(const entry_question *asked, deviation_set allowed,
                                     entry_effect *predicted);
