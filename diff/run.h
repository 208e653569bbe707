/* A <run>: one path of a kernel's own bytes, from a concrete state to an exit. */
#pragma once

#include "base/arena.h"
#include "harness/emulator.h"
#include "harness/guest/run.h"
#include "result/tree/node.h"

typedef struct {
    run_request request;
    GArray *pages; /* of run_page */
    run_state expected;
    uint32_t compared; /* which words of `expected` the element gave */
} kernel_run;

/* Owned by the arena. The caller fills in request.setup. */
kernel_run *run_read(arena *pool, const node *element, GError **error);
/* Why the guest cannot be put in the starting state, or NULL. */
const char *run_obstacle(const kernel_run *run, platform where);
/* One result for each kernel_run of the array. The caller frees them. */
run_result *runs_perform(platform where, const GPtrArray *runs, GError **error);

/* Why a run that did not reach its exit stopped. */
const char *run_ending_text(arena *pool, const run_result *result);
/* The first word that the exit found other than expected, or NULL. */
const char *run_surprise(arena *pool, const kernel_run *run, const run_result *result);
