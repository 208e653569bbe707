/* A write of an MSR that set-up code makes. */
#pragma once

#include "base/list.h"
#include "spec/x86/msr.h"

typedef struct {
    uint32_t index;
    uint64_t value, known; /* `known` has the bits that are constant */
    uint64_t address;
} msr_write;
typedef LIST(msr_write) msr_write_list;
