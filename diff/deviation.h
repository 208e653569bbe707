/* Where an emulator is known to depart from the manuals. Each rule predicts what it does instead, so a
 * deviation excuses one exact observation and no other. */
#pragma once

#include "diff/match.h"
#include "diff/predict.h"

typedef struct {
    emulator which;
    const char *name;
    const char *instead; /* completes "the emulator ..." */
    /* Turns the model's prediction into the emulator's; false where the rule has nothing to say. */
    bool (*apply)(const question *asked, effect *predicted);
} deviation;

extern const deviation DEVIATIONS[];
extern const unsigned DEVIATION_COUNT;

/* Applies those of `allowed` that belong to the emulator, in order. Returns the ones that had a say. */
deviation_set deviations_apply(const question *asked, deviation_set allowed, effect *predicted);
