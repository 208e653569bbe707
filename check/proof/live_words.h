/* The fixed and per-CPU words that a segment counts on, and for how long. */
#pragma once

#include "check/proof/footprint.h"

typedef struct {
    const event *from, *until;
    named_word word;
} live_word;
typedef LIST(live_word) live_word_list;

typedef struct {
    live_word_list found;
    LIST(struct word_access) accesses; /* so far */
} word_survey;

/* For each access off the stacks, in the order of the log. `store` is the last one to that place, or NULL. */
void word_survey_add(word_survey *all, segment *seg, const access_arm *access, const access_arm *store);
