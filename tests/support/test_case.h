/* A test case: one instruction, run from one state by an oracle and by step(), which must agree. */
#pragma once

#include "exec/isa/table.h"
#include "tests/guest/test_case_state.h"

typedef struct {
    instruction decoded;
    test_case_state before, after;
} test_case;

/* Runs each test case from `before` and fills in `after`. */
typedef void test_case_oracle(test_case *test_cases, size_t count, void *context);
test_case_oracle test_case_run_on_host, test_case_run_on_bochs;
/* The FS base that the host's test cases run with, because the C library owns it. */
uint64_t test_case_host_fs_base(void);

/* A random word, most often near a boundary. */
uint64_t test_case_value(GRand *random);

/* Every modelled form that a sweep of the opcode maps finds: from its name to a GArray of 16-byte encodings.
 */
GTree *test_case_forms(GRand *random, isa_oracle oracle);
char *test_case_form_name(const instruction *decoded);
/* Varies the encoding and makes a state in which it can run. False if that did not work out this time. */
bool test_case_generate(test_case *made, const uint8_t *encoding, GRand *random);

/* Whether step() models the test case, and all that it touches is in the window. */
bool test_case_is_runnable(const test_case *planned);
/* How step(), on constants or on variables, differs from `after`; NULL if it does not. The caller frees it.
 */
char *test_case_disagreement(const test_case *done, GRand *random);
