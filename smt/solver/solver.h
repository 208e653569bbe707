/* Satisfiability, by Z3. A solver is for one thread at a time and serves any number of stores. */
#pragma once

#include "base/error.h"
#include "smt/solver/query_cache.h"
#include "smt/term/model.h"

typedef enum { ANSWER_UNSATISFIABLE, ANSWER_SATISFIABLE, ANSWER_UNKNOWN } answer;

typedef struct {
    unsigned timeout_seconds; /* for each query; 0 means the default */
    const char *smt2_folder;  /* if set, each query is written there */
    bool cross_check;         /* cvc5 decides each query again, and disagreement is unknown */
    query_cache *answers;     /* if set, a question that wants no model is asked only once */
    gint64 deadline;          /* by g_get_monotonic_time; after it Z3 is asked nothing. 0 for none */
} solver_options;

/* Makes the folder and finds cvc5, as the options ask, so that neither fails halfway through a run. */
bool solver_options_prepare(const solver_options *options, GError **error);

typedef struct solver solver;

/* `options` may be NULL. */
solver *solver_new(const solver_options *options);
void solver_free(solver *prover);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(solver, solver_free)

/* Can the formula hold? If so, and `example` is not NULL, it gets a model that the caller frees. */
answer solver_decide(solver *prover, term formula, model **example);
/* As solver_decide, but the model also satisfies each wish that it can, earlier wishes first. */
answer solver_prefer(solver *prover, term formula, const term *soft_constraints, size_t count,
                     model **example);
/* Makes `*example`, a model of the formula, satisfy each wish that it can, by small changes if they do. */
void solver_improve(solver *prover, term formula, const term *soft_constraints, size_t count,
                    model **example);
bool solver_out_of_time(const solver *prover);
/* Why the last answer was unknown, for a report. */
const char *solver_reason(const solver *prover);
const char *solver_version(void);
