/* Runs a bare-metal program on Bochs or QEMU: no network device, no socket, a time limit, nothing left
 * behind.
 */
#pragma once

#include "base/error.h"
#include "harness/platform.h"

typedef unsigned emulator_set;
#define EMULATOR_BIT(which) (1U << (which))

const char *emulator_name(emulator which);
/* From the value of --emulator; NULL chooses all. */
bool emulator_choose(const char *name, emulator_set *chosen, GError **error);

/* Bochs has no 57-bit addresses, and its AMD models behave as its Intel ones. */
bool platform_exists(platform where);
/* Lists those that exist, and returns their number. */
enum { PLATFORM_LIMIT = 4 };
unsigned emulator_platforms(emulator which, platform platforms[PLATFORM_LIMIT]);

typedef struct {
    const char *program; /* the path of a .guest file; see harness/rules.mk and harness/guest/guest.h */
    const void *input;
    size_t input_size, output_size;
    unsigned timeout_seconds; /* 0 means the default */
} guest_job;

/* The program's output, which the caller frees. A crash, a hang or no done marker is an error. Safe from any
 * thread. */
void *emulator_run(platform where, const guest_job *job, GError **error);
