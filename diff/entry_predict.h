/* What `deliver` says of a concrete entry: on constants, its terms fold to constants. */
#pragma once

#include "diff/entry_cases.h"

enum { WORDS_FROM_RFLAGS_UP = 3 };

/* A `delivery` of spec/x86/deliver.h, in numbers. */
typedef struct {
    guest_frame state;
    uint64_t rcx, r11;
    uint64_t pushed[ENTRY_STACK_WORDS];
    unsigned pushed_count;
    rule_set rules, lacking; /* those that shaped it, and those that it was asked to do without */
    uint16_t changed;        /* a bit for each general register, but RCX, RSP and R11, that loses its value */
    uint16_t fault_code;
    uint8_t fault_vector;
    bool faults, traps_first;
} entry_effect;

/* For one thread at a time. */
typedef struct entry_predictor entry_predictor;

/* `omitted` breaks the model on purpose; it is 0 outside tests. */
entry_predictor *entry_predictor_new(rule_set omitted);
void entry_predictor_free(entry_predictor *oracle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(entry_predictor, entry_predictor_free)

/* A trial on a platform, put to a predictor. */
typedef struct {
    entry_predictor *oracle;
    platform where;
    const entry_trial *tried;
} entry_question;

/* What the model predicts if it lacks these rules too. */
entry_effect entry_predict(const entry_question *asked, rule_set lacking);
