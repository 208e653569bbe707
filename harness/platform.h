/* Where a bare-metal program runs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { EMULATOR_BOCHS, EMULATOR_QEMU, EMULATOR_COUNT } emulator;

/* An emulator and the processor that it is asked to be. */
typedef struct {
    emulator which;
    bool amd, la57;
    uint32_t deviations, entry_deviations; /* those that diff/probe.c has found it to have */
} platform;
