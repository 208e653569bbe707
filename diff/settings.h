/* What a campaign runs, and on which emulators. */
#pragma once

#include "harness/emulator.h"
#include "spec/x86/rule.h"

typedef struct {
    emulator_set emulators;
    uint64_t cases; /* of each kind, for each emulator; 0 means the boundary cases and a small sample */
    uint64_t seed;
    uint64_t threads;         /* 0 means one a processor */
    unsigned timeout_seconds; /* for each start of an emulator, and each query; 0 means the default */
    bool timings;
    rule_set omitted, omitted_entry_rules; /* break the model on purpose, for tests */
} campaign;
