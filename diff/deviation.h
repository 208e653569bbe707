/* Where an emulator is known to depart from the manuals. Each rule predicts what it does instead, so a
 * deviation excuses one exact observation and no other. */
#pragma once

#include "diff/match.h"
#include "diff/predict.h"

typedef struct {
    const char *name;
    const char *instead; /* completes "the emulator ..." */
    /* Turns the model's prediction into the emulator's; false where the rule has nothing to say. */
    bool (*apply)(const question *asked, effect *predicted);
} deviation;

extern const deviation DEVIATIONS[];
extern const unsigned DEVIATION_COUNT;
/* The last, which is in how the guest sees a return, and says nothing against the return itself. */
#define DEVIATIONS_OF_THE_PROBE DEVIATION_BIT(DEVIATION_COUNT - 1)

/* Applies those of `allowed`, in order. Returns the ones that had a say. */
deviation_set deviations_apply(const question *asked, deviation_set allowed, effect *predicted);
