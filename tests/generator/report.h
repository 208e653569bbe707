/* What `exitproof check` says of a program. */
#pragma once

#include "spec/x86/obligation.h"
#include "tests/generator/program.h"

#include <signal.h>

typedef struct {
    const char *exitproof, *folder;
    unsigned seconds; /* of processor time, for one check */
    unsigned runs;
} test_setup;

typedef unsigned obligation_set;
#define OBLIGATION_BIT(which) (1U << (which))

typedef enum { BY_SYSRET, BY_IRET, EXIT_KINDS } exit_kind; /* a program has one exit of each */

typedef struct {
    int status; /* as `check` gives it, or that of a crash or a time-out */
    obligation_set proved[EXIT_KINDS], refuted[EXIT_KINDS];
    field_set undefined; /* no exit need give these back: inferred, or without a slot in the profile */
    bool other_frame;    /* the frame that was inferred is not the one that was meant */
    uint64_t summarised; /* bit N for `helperN` */
} report;

enum { STATUS_PROVED = 0, STATUS_REFUTED = 1, STATUS_UNKNOWN = 3, STATUS_TIMED_OUT = 128 + SIGXCPU };

/* Checks the files that binary_build left in the folder. */
report report_of(const test_setup *setup, const program *kernel);
