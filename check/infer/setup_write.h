/* A write of an MSR that set-up code makes. */
#pragma once

#include "base/list.h"
#include "spec/x86/msr.h"

typedef struct {
    uint32_t index;
    uint64_t value, known; /* `known` has the bits that are constant */
    uint64_t address;
    bool adds_bits; /* the rest is what an MSR held before */
} msr_write;
typedef LIST(msr_write) msr_write_list;
