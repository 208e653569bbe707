/* One observation held against the model. */
#pragma once

#include "diff/deviation.h"
#include "diff/expectation.h"

typedef struct {
    match result;
    deviation_set occurred, absent; /* as in a `match_found` */
    expectation expected;           /* by the model alone */
} classification;

classification classify_trial(const question *asked, const effect *predicted, const observation *seen);
/* The trial, the prediction and the observation. The caller frees the text. */
char *classification_text(const classification *judged, const trial *tried, const observation *seen);
