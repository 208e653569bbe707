/* An entry case is one state, one event, and the MSRs or the gate and stacks that the event reads. */
#pragma once

#include "harness/emulator.h"
#include "harness/guest/entry_trial.h"
#include "spec/x86/deliver.h"

typedef struct {
    const char *name;
    event_source source; /* BY_SYSCALL stands for both widths */
    unsigned vector;     /* VECTOR_COUNT if the cause has none of its own */
    unsigned length;     /* of the instruction, if it completes before the event */
    bool is_fault;
} cause_facts;

extern const cause_facts CAUSES[CAUSE_COUNT];

event_source entry_source(const entry_trial *tried);
/* The MSR that holds the handler of SYSCALL or SYSENTER. */
uint64_t entry_msr_target(const entry_trial *tried);

/* An observation for each trial, in order. The caller frees them. */
entry_observation *entries_run(platform where, const entry_trial *trials, size_t count,
                               unsigned timeout_seconds, GError **error);
