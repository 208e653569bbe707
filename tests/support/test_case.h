/* A specimen: one instruction, run from one state by an oracle and by step(), which must agree. */
#pragma once

#include "exec/isa/table.h"
#include "tests/guest/test_case_state.h"

typedef struct {
    instruction decoded;
    specimen_state before, after;
} specimen;

/* Runs each specimen from `before` and fills in `after`. */
typedef void specimen_oracle(specimen *specimens, size_t count, void *context);
specimen_oracle specimen_run_on_host, specimen_run_on_bochs;
/* The FS base that the host's specimens run with, because the C library owns it. */
uint64_t specimen_host_fs_base(void);

/* A random word, most often near a boundary. */
uint64_t specimen_value(GRand *random);

/* Every modelled form that a sweep of the opcode maps finds: from its name to a GArray of 16-byte encodings.
 */
GTree *specimen_forms(GRand *random, isa_oracle oracle);
char *specimen_form_name(const instruction *decoded);
/* Varies the encoding and makes a state in which it can run. False if that did not work out this time. */
bool specimen_generate(specimen *made, const uint8_t *encoding, GRand *random);

/* Whether step() models the specimen, and all that it touches is in the window. */
bool specimen_is_runnable(const specimen *planned);
/* How step(), on constants or on variables, differs from `after`; NULL if it does not. The caller frees it.
 */
char *specimen_disagreement(const specimen *done, GRand *random);
