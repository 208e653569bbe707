/* An <experiment>: a kernel's own bytes, run from cue to cue so that a fault shows as it happens. */
#pragma once

#include "diff/run.h"

typedef enum {
    SHOWS_STATE,     /* a call, or an event's first instruction, finds a wrong register */
    SHOWS_RETURN,    /* an event's IRETQ gives back a wrong one */
    SHOWS_DEPARTURE, /* an event leaves for user mode */
    SHOWS_OVERWRITE, /* an event changes a word of the interrupted code, which reads it if the event returns
                      */
    SHOWS_WINDOW,    /* an interrupt is taken while a register is the user's */
    SHOWS_ACCESS,    /* memory is touched while it is */
    SHOWS_WORK,      /* the exit finds a work flag set */
    SHOWS_UNCLEARED, /* no VERW comes between the last access and the exit */
    SHOWS_COUNT
} experiment_aim;

typedef struct {
    run_state state;
    uint32_t compared;
} cue_expectation;

typedef struct {
    const node *element;
    experiment_aim shows;
    kernel_run *run;
    GArray *cues, *expectations, *writes; /* of cue, cue_expectation and cue_write */
} experiment;

/* Owned by the arena. */
experiment *experiment_read(arena *pool, const node *element, GError **error);
/* Why the guest cannot run it, or NULL. */
const char *experiment_obstacle(const experiment *given, platform where);
/* One result for each. The caller frees them. */
experiment_result *experiments_perform(platform where, experiment *const *all, size_t count, GError **error);
