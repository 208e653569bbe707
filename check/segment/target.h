/* What is to be checked in an image, and on what machine. Threads share it. */
#pragma once

#include "exec/flow/code.h"
#include "result/tree/node.h"
#include "smt/solver/solver.h"
#include "spec/language/profile.h"

typedef struct {
    const char *profile_path; /* or NULL */
    char **entries;           /* check only these symbols; or NULL */
    solver_options solving;
    uint64_t max_steps; /* for each entry; 0 means the default */
    bool mutate;
    uint64_t jobs; /* how many mutants to try at once; 0 means one for each processor */
} check_options;

typedef struct {
    const char *name;
    uint64_t address;
    entry_rule rule;
    bool from_kernel;
} entry_point;

struct entry_result;
struct entry_segments;

typedef struct {
    arena *pool;
    const image *kernel;
    const profile *rules;
    const check_options *options;
    machine_facts facts;
    uint64_t fmask;
    bool swaps_gs;             /* so no entry may use the base that it arrives with */
    GArray *entries;           /* of way_in */
    GHashTable *marks;         /* the waiver of each address that one names in `through` */
    GHashTable *edit_ends;     /* the edit_rule of each address that one names in `until` */
    GHashTable *feature_names; /* the profile's, by number */
    bool verdicts_only;        /* a refutation needs no counterexample */
    /* If set, is shown each entry that was checked, on that entry's thread, before its segments are freed. */
    void (*inspect)(void *context, const struct entry_result *result, const struct entry_segments *segments);
    void *inspector;
} check_target;

/* What one thread works with. */
typedef struct {
    code *text;
    solver *prover;
    GHashTable *callees; /* see check/proof/callee.c */
    GHashTable *refuted; /* for each exit: the obligations, as bits, that already have a counterexample */
    arena *pool;
} check_worker;

check_worker *worker_new(const check_target *target);
void worker_free(check_worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(check_worker, worker_free)

/* Reads the profiles. */
check_target *target_new(arena *pool, const image *kernel, const check_options *options, GError **error);
/* Settles the MSRs, the GDT and the entries, and adds what it took from the image to `report` as <inferred>.
 */
bool target_complete(check_target *target, check_worker *worker, node *report, GError **error);

/* The image_symbols of code that a pattern matches. The caller unrefs the array. */
GPtrArray *target_symbols(const check_target *target, const char *pattern);
/* The name of the function or label that holds the address, or NULL. */
const char *target_symbol(const check_target *target, uint64_t address);
/* "symbol+0x1a", owned by the arena. */
const char *target_locate(const check_target *target, arena *pool, uint64_t address);
/* Sets address, location and, if `with_source` and the image has DWARF, file and line. */
void target_place(const check_target *target, node *element, uint64_t address, bool with_source);
/* A system call returns a result in RAX, and need not keep the registers that it does not save. */
bool entry_is_call(const entry_point *entry);
const char *via_name(choice via);
