/* What emulator.c needs of each emulator. */
#pragma once

#include "harness/platform.h"
#include "host/process.h"
#include "host/scratch.h"

#define DRIVER_ROM "boot.rom"

typedef struct {
    const char *name;
    const char *image_file, *output_file; /* in the scratch folder, beside DRIVER_ROM */
    off_t image_offset, output_offset;
    int clean_status;
    /* `request` has its folder and time limit already. `output_size` counts from the status word. */
    bool (*run)(platform where, scratch *folder, size_t output_size, process_request request,
                process_result *result, GError **error);
} driver;

extern const driver BOCHS_DRIVER, QEMU_DRIVER;
