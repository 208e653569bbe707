/* One observation held against the model. */
#pragma once

#include "diff/deviation.h"
#include "diff/expectation.h"

/* In the order in which they worsen. */
typedef enum { MATCH_AGREED, MATCH_KNOWN, MATCH_CONTRADICTED, MATCH_COUNT } match;

typedef struct {
    match result;
    deviation_set occurred; /* the fewest deviations that explain the observation */
    deviation_set absent;   /* those that should have shown, and did not */
    expectation expected;   /* by the model alone */
} classification;

classification classify_trial(const question *asked, const effect *predicted, const observation *seen);
/* The trial, the prediction and the observation. The caller frees the text. */
char *classification_text(const classification *judged, const trial *tried, const observation *seen);
