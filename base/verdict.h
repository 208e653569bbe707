/* Verdicts, in the order in which they worsen. */
#pragma once

#include <stdbool.h>

typedef enum {
    VERDICT_NOT_APPLICABLE,
    VERDICT_PROVED,
    VERDICT_WAIVED,
    VERDICT_UNKNOWN,
    VERDICT_REFUTED
} verdict;

const char *verdict_name(verdict value);
bool verdict_parse(const char *name, verdict *value);
verdict verdict_worst(verdict a, verdict b);
/* Proved, unknown or refuted: what a verdict counts as in a total. */
verdict verdict_overall(verdict value);
