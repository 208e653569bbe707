/* Satisfiability, by Z3. A solver is for one thread at a time and serves any number of stores. */
#pragma once

#include "base/error.h"
#include "smt/solver/query_cache.h"
#include "smt/term/model.h"

typedef enum { ANSWER_UNSATISFIABLE, ANSWER_SATISFIABLE, ANSWER_UNKNOWN } answer;

typedef struct solver_options {
    unsigned timeout_seconds;   /* for each query; 0 means the default */
    query_cache *answers;       /* if set, a question that wants no model is asked only once */
    struct engine_stock *stock; /* may be NULL */
    gint64 deadline;            /* by g_get_monotonic_time; after it Z3 is asked nothing. 0 for none */

    /* Optional hooks, none of them trusted. `guess` changes the values, which the solver then
     * evaluates. `weaken` picks sets of atoms, and the formula is first asked with those alone. If `doubt`
     * fails, the answer becomes unknown. */
    void (*guess)(model *values, const term *formulas, size_t count);
    unsigned (*weaken)(term formula, term facts, GHashTable **kept, unsigned room);
    bool (*doubt)(const struct solver_options *options, term formula, answer given, GError **error);
    const char *smt2_folder; /* for `doubt`: if set, each query is written there */
    bool cross_check;        /* for `doubt`: cvc5 decides each query again */
} solver_options;

typedef struct solver solver;

/* `options` may be NULL. */
solver *solver_new(const solver_options *options);
void solver_free(solver *prover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(solver, solver_free)

/* Can the formula hold? If so, and `example` is not NULL, it gets a model that the caller frees. */
answer solver_decide(solver *prover, term formula, model **example);
/* Can it hold together with the facts, most of which may not bear on it? */
answer solver_decide_given(solver *prover, term formula, term facts);
/* Looks for a model of all the formulas, near `*example` unless that is NULL, and replaces it if there is
 * one. This serves searches: the answer is neither cached nor doubted. */
answer solver_satisfy(solver *prover, const term *formulas, size_t count, model **example);
bool solver_out_of_time(const solver *prover);
/* Why the last answer was unknown, for a report. */
const char *solver_reason(const solver *prover);
extern const char SOLVER_OUT_OF_TIME[], SOLVER_TOO_LARGE[];
const char *solver_version(void);
