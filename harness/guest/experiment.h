/* A kernel's own code, single-stepped from one cue to the next. The host includes this too. */
#pragma once

#include "harness/guest/run.h"

typedef enum {
    CUE_SKIP,      /* go on at `to`, with the registers and bytes that were predicted there */
    CUE_DELIVER,   /* raise an event, through a gate that leads to `to` */
    CUE_RETURN,    /* run this IRETQ */
    CUE_INTERRUPT, /* offer an interrupt, which is to be taken at `to`, and whose handler writes the cue's
                      bytes */
    CUE_ACCESS,    /* see whether this instruction touches the watched word */
    CUE_STOP,
    CUE_ACTION_COUNT
} cue_action;

typedef struct {
    uint64_t vector, is_trap, selector, ist, stack; /* the gate's, and what its IST holds */
    uint64_t cs, ss;                                /* of the interrupted code */
    uint64_t loads; /* if not 0, the fault is that of a load of this selector, and no IRETQ's */
} cue_event;

typedef struct {
    uint64_t action;
    uint64_t at, passes; /* it comes before that instruction, once that has run so often since the last cue */
    uint64_t to;
    run_state loaded;
    uint64_t loads; /* a bit for each word of `loaded` that is given */
    uint64_t write_count;
    cue_event event;
} cue;

typedef struct {
    uint64_t address, byte;
} cue_write;

/* In the input, its cues follow it, then the writes of each, then the pages. */
typedef struct {
    run_request run;
    uint64_t cue_count, write_count;
} experiment_request;

typedef struct {
    run_state before, after;
    guest_frame frame; /* that the event pushed, or that IRETQ led to */
    uint64_t happened; /* the interrupt was taken, the word was touched, or IRETQ returned */
    uint64_t verws;    /* how many have run since the start */
} cue_result;

typedef struct {
    run_result run; /* it ends in RUN_REACHED_EXIT after the last cue, or at one that did not happen */
    uint64_t cues_met;
    cue_result cues[CUE_LIMIT];
} experiment_result;
