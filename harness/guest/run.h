/* A stretch of a kernel's own code, run up to its exit and through it. The host includes this too. */
#pragma once

#include "harness/guest/trial.h"

enum { RUN_PAGE_LIMIT = 128, RUN_STEP_LIMIT = 20000, RUN_FILLER = 0xcc, RUN_PROBES = 2 };

typedef struct {
    guest_state state;
    uint64_t gs_base, other_gs_base, cr3;
    uint64_t watched; /* at the end, the word that the request names */
} run_state;

/* The words of a run_state, after the general registers. */
enum { WORD_RFLAGS = GUEST_REGISTERS, WORD_GS_BASE, WORD_OTHER_GS_BASE, WORD_CR3, WORD_WATCHED, WORD_COUNT };

static inline uint64_t *run_word(run_state *words, unsigned word)
{
    uint64_t *const others[] = {&words->state.rflags, &words->gs_base, &words->other_gs_base, &words->cr3,
                                &words->watched};
    return word < GUEST_REGISTERS ? &words->state.general[word] : others[word - GUEST_REGISTERS];
}

typedef struct {
    uint64_t address;
    uint8_t bytes[GUEST_PAGE]; /* RUN_FILLER, which is INT3, wherever the run gives nothing */
} run_page;

/* Its pages follow it in the input. */
typedef struct {
    run_state start;
    uint64_t stop;
    uint64_t stops_short; /* the instruction there is not run, and need be no exit */
    uint64_t watch;       /* an address, or 0 */
    trial_setup setup;
    uint64_t page_count;
} run_request;

typedef enum {
    RUN_UNDER_WAY,
    RUN_REACHED_EXIT,
    RUN_STRAYED,      /* into bytes that are not on the path, or past the step limit */
    RUN_FAULTED,      /* on the path */
    RUN_UNREPEATABLE, /* it reads an MSR, a time stamp or the like */
    RUN_FOREIGN_CR3,
    RUN_UNMAPPABLE,  /* a page collides with the guest's own */
    RUN_UNDELIVERED, /* an experiment's event did not arrive through its gate */
} run_ending;

typedef struct {
    uint64_t ending;
    uint64_t vector, address; /* of the fault, or the page */
    run_state end;
    /* The exit as it was found, under PROBE_FETCH and PROBE_BREAKPOINT. */
    trial exit[RUN_PROBES];
    observation seen[RUN_PROBES];
} run_result;
