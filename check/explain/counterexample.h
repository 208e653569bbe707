/* Finding the state nearest to an ordinary frame that satisfies a formula, and writing it into the result. */
#pragma once

#include "base/arena.h"
#include "result/tree/node.h"
#include "smt/solver/solver.h"
#include "spec/x86/return_pair.h"

/* As solver_decide. Prefers an ordinary reference frame, then each of `soft_constraints`. */
answer counterexample_find(solver *prover, const machine *cpu, const return_pair *leaving, term formula,
                           term_list soft_constraints, model **example);

/* Adds a <counterexample> or <witness>: the vendors for which `formula` holds of this state, the machine, the
 * frame, its return pair from an ordinary one, the live state, and the rows in which exit and reference
 * differ.
 */
node *counterexample_record(node *parent, const char *element, const machine *cpu, const return_pair *leaving,
                            term formula, model *example);

/* Adds a <counterexample> with no `instruction`: the state that an entry interrupts. */
node *counterexample_record_entry(node *parent, const machine *cpu, const frame *interrupted,
                                  bool from_kernel, term formula, model *example);

/* The inverse of counterexample_record: every term of `cpu` and `leaving` becomes a constant of `store`. For
 * vendor="both" the machine is Intel's; the caller may replace `cpu->amd`. */
bool counterexample_load(term_store *store, const node *element, machine *cpu, return_pair *leaving,
                         GError **error);

/* The tests that a guard may lack, mildest first, as C expressions over the frame; NULL-terminated. A kernel
 * that guarantees one elsewhere can assume it instead. */
typedef struct {
    const char *name;
    const char *expression;
    field word; /* that it tests */
    uint64_t
        number; /* the refused flags, the largest upper half of RIP, the selector, or the field to equal */
} remedy;
const remedy *counterexample_remedies(arena *pool, const machine *cpu, exit_instruction instruction);
