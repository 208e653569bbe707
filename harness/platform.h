/* Where a bare-metal program runs. */
#pragma once

#include <stdbool.h>

typedef enum { EMULATOR_BOCHS, EMULATOR_QEMU, EMULATOR_COUNT } emulator;

/* An emulator and the processor that it is asked to be. */
typedef struct {
    emulator which;
    bool amd, la57;
} platform;
