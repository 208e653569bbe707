/* What the guest should observe, given what the entry did. */
#pragma once

#include "diff/entry_predict.h"

typedef struct {
    entry_observation seen;
    uint64_t rflags_ignored, stack_ignored[ENTRY_STACK_WORDS]; /* the bits that are not compared */
    bool frame_is_defined;
} entry_expectation;

entry_expectation entry_expectation_of(const entry_trial *tried, const entry_effect *predicted);
bool entry_expectation_met(const entry_expectation *expected, const entry_observation *seen);

/* These return text that the caller frees. */
char *entry_observation_text(const entry_observation *seen);
char *entry_trial_text(const entry_trial *tried);
