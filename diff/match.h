/* Whether an observation is the model's, a known deviation's, or neither. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In the order in which they worsen. */
typedef enum { MATCH_AGREED, MATCH_KNOWN, MATCH_CONTRADICTED, MATCH_COUNT } match;

enum { DEVIATION_LIMIT = 32 };
typedef uint32_t deviation_set;
#define DEVIATION_BIT(index) ((deviation_set)1 << (index))

typedef struct {
    match result;
    deviation_set occurred; /* the fewest deviations that explain the observation */
    deviation_set absent;   /* those that should have shown, and did not */
} match_found;

/* Whether the model, with these deviations, predicts the observation. */
typedef bool (*explainer)(const void *context, deviation_set allowed);

/* `agrees` is what the model alone gives, and `candidates` are the deviations that have a say. */
match_found match_find(bool agrees, deviation_set candidates, explainer explains, const void *context);
