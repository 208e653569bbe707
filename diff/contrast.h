/* How an exit differs from its reference, where the model says that it does and an emulator shows it. */
#pragma once

#include "diff/cases.h"
#include "diff/classify.h"

typedef enum {
    CONTRAST_KERNEL_FAULT =
        1 << 0,              /* a fast exit faults in ring 0, or IRETQ does where the reference does not */
    CONTRAST_FAULT = 1 << 1, /* one faults in ring 0 and the other does not, or not alike */
    CONTRAST_STEP = 1 << 2,
    CONTRAST_RESUME = 1 << 3, /* a breakpoint stops only one of them */
    CONTRAST_RIP = 1 << 4,
    CONTRAST_CS = 1 << 5,
    CONTRAST_RFLAGS = 1 << 6,
    CONTRAST_RSP = 1 << 7,
    CONTRAST_SS = 1 << 8,
} contrast_kind;
typedef unsigned contrast_set;

typedef struct {
    classification way[WAY_COUNT];
    contrast_set predicted, shown;
} contrast;

contrast contrast_case(predictor *oracle, platform where, const replay_case *both, const observation *seen);
/* The first of `kinds` in words. The caller frees the text. */
char *contrast_text(contrast_set kinds, const replay_case *both, const observation *seen);
