/* A <run>: one path of a kernel's own bytes, from a concrete state to an exit. */
#pragma once

#include "base/arena.h"
#include "harness/emulator.h"
#include "harness/guest/experiment.h"
#include "result/tree/node.h"

/* The arithmetic flags are left out: where the manuals leave one undefined, the executor predicts nothing. */
#define COMPARED_FLAGS UINT64_C(0x247700)

typedef struct {
    run_request request;
    GArray *pages; /* of run_page */
    run_state expected;
    uint32_t compared; /* which words of `expected` the element gave */
} kernel_run;

/* Of a <run>, or of how an <experiment> starts. Owned by the arena. The caller fills in request.setup. */
kernel_run *run_read(arena *pool, const node *element, GError **error);
bool run_is_canonical(platform where, uint64_t address);
/* Why the guest cannot be put in the starting state, or NULL. */
const char *run_obstacle(const kernel_run *run, platform where);
/* One result for each kernel_run of the array. The caller frees them. */
run_result *runs_perform(platform where, const GPtrArray *runs, GError **error);

/* Why a run that did not reach its exit stopped. */
const char *run_ending_text(arena *pool, const run_result *result);
/* The first word that the exit found other than expected, or NULL. */
const char *run_surprise(arena *pool, const kernel_run *run, const run_result *result);
/* The same for any two states, of the words in `compared`. */
const char *run_difference(arena *pool, const char *finder, run_state found, run_state expected,
                           uint32_t compared);

/* The parts of a run, which an experiment's cues have too. */
const char *run_word_name(unsigned word);
bool run_read_number(const char *text, const char *what, uint64_t *value, GError **error);
/* Reads the children of that kind, and adds a bit to `*given` for each. */
bool run_read_words(const node *element, const char *kind, run_state *state, uint32_t *given, GError **error);
/* The <memory> children, as an array of cue_write that the arena owns. */
GArray *run_read_bytes(arena *pool, const node *parent, GError **error);
/* Adds the page if it is new. */
uint8_t *run_byte_at(GArray *pages, uint64_t address);
