/* A case is one state returned to ring 3 both ways: by the exit under test, and by the reference's IRETQ. */
#pragma once

#include "harness/emulator.h"
#include "harness/guest/trial.h"
#include "spec/x86/return_pair.h"

typedef enum { WAY_EXIT, WAY_REFERENCE, WAY_COUNT } way;

typedef struct {
    trial way[WAY_COUNT];
} replay_case;

/* A kernel's RFLAGS at an exit: nothing set. */
#define QUIET_RFLAGS UINT64_C(2)

/* IRETQ of this frame. */
trial trial_of_frame(trial_setup setup, guest_frame popped);
/* Gives the trial this probe, aimed where it should arrive. */
void trial_aim(trial *tried, probe chosen);
/* Whether the guest can install this setup without overwriting its own descriptors. */
bool setup_fits(const trial_setup *setup);
bool is_the_guests(uint16_t selector);

/* Every term must be a constant. Segment bases are dropped, since the probes aim at RIP. */
replay_case case_of_return_pair(const machine *cpu, const return_pair *leaving, probe chosen);

/* Two observations for each case, in order. The caller frees them. */
observation *cases_run(platform where, const replay_case *cases, size_t count, unsigned timeout_seconds,
                       GError **error);
