/* What is to be checked in an image, and on what machine. Threads share it. */
#pragma once

#include "check/segment/interruption.h"
#include "exec/abstract/interrupts_off.h"
#include "exec/flow/code.h"
#include "exec/flow/store_index.h"
#include "smt/solver/solver.h"
#include "spec/language/profile.h"
#include "spec/x86/tables.h"

#include <inttypes.h>

typedef struct {
    const char *profile_path; /* or NULL */
    char **entries;           /* check only these symbols; or NULL */
    solver_options solving;
    uint64_t max_steps; /* for each segment; 0 means the default */
    bool mutate;
    uint64_t jobs;       /* how many mutants to try at once; 0 means one for each processor */
    unsigned time_limit; /* in seconds, for each image; 0 means the default */
    bool is_brief;       /* no report will show witnesses or pictures, so none is sought */
} check_options;

/* The same options, with a deadline that is the time limit away. */
check_options check_options_from_now(const check_options *options);

/* The stubs of many gates, which differ only in the constant that one instruction stores. They are run as
 * one. */
typedef struct {
    uint64_t store; /* that instruction, in the stub that is run */
    address_list constants;
    address_list code; /* the instructions of the others */
} stub_family;

/* The frame that another entry gives to a handler which this one calls too. */
typedef struct {
    uint64_t handler;
    const char *entry;
    field_set saved;
    int64_t offset[FIELD_COUNT]; /* from the handler's pointer */
} shared_frame;

typedef struct {
    uint64_t address;
    bool has_interrupts_off; /* so the profile says */
} stated_resumer;

typedef struct {
    const char *name;
    const char *alias; /* the code that its stub jumps to, by which a profile may name it; or NULL */
    uint64_t address;
    entry_rule rule;
    const installed_gate *gate; /* NULL if it is in no IDT that was read */
    const stub_family *family;  /* or NULL */
    LIST(shared_frame) shared;
    bool from_kernel;
    bool is_fred; /* FRED delivers every event here; otherwise it is like an interrupt with an error code */
    bool is_given_work; /* a function whose RSI has every work flag that may be set */
    bool is_coarse;     /* only its tests of the work flags are followed exactly, so it can refute nothing */
    bool is_function;   /* it is no way in, but a function that is called with the frame, for its contract */
    bool is_confined;   /* a profile says that its gate is never taken from the other mode */
    const struct frame_layout *cut_layout; /* if set, it is no way in, but a cut point with this frame */
    const struct resumption *resumes; /* if set, it is no way in, but a function that returns to user mode */
    const interruption *interrupts;   /* if set, the event arrives in entry or exit code, in such a state */
    const load_fault *fault;          /* if set, it is no way in, but the function that holds this load */
    uint64_t
        meddler; /* a caller of such a function that is seen not to call it as it is taken to begin; or 0 */
    bool feeds_resumer;            /* such a function may take its frame */
    bool is_resumed;               /* and it has no exit of its own */
    LIST(stated_resumer) resumers; /* those of them that a profile names */
} entry_point;
typedef LIST(entry_point) entry_list;

/* Something that was taken from the image, for the report to print. */
typedef struct {
    const char *name, *text;
} inference;
typedef LIST(inference) inference_list;
typedef LIST(patch_switch) switch_list;
typedef LIST(const struct work_contract *) work_contract_list;

typedef struct {
    arena *pool;
    const image *kernel;
    const profile *rules;
    const check_options *options;
    machine_facts facts;
    machine_tables tables;
    uint64_t fmask;
    bool has_star;           /* it was found or stated */
    bool swaps_gs;           /* so no entry may use the base that it arrives with */
    bool toggles_smap;       /* by the profile, that is all that the explored writes of CR4 do */
    bool lacks_pcids;        /* it writes CR4, and never sets PCIDE */
    const char *belied;      /* if set, why the MSRs may not be as they were settled */
    address_list gs_bases;   /* constants that it loads as one, so that a per-CPU word has a second address */
    bool lacks_sti;          /* so its interrupts were not run from kernel mode */
    bool lacks_std;          /* and POPF, so kernel code runs with DF clear */
    bool undoes_sti;         /* no STI in it reaches a call or a return */
    bool has_unused_vectors; /* a stub expects other than the manual says of a vector that is not raised */
    uint32_t interfering;    /* a bit for each vector whose gates are run inside entry and exit code */
    bool has_fred, has_only_fred; /* of the entries */
    bool ignores_events;          /* the profile wants none run so */
    bool has_short_stacks;        /* by the profile, the user can have a 16-bit stack segment in its LDT */
    bool has_flat_gs;             /* loading a selector into GS gives the user's base */
    bool uses_sysret;             /* so STAR says which selectors the user has */
    bool is_large;                /* as Linux and Xen do, it has too much code for every callee to be read */
    address_list absent;          /* the features whose machines a waiver leaves out */
    /* What the image's own code shows: the functions that hold its work loop or end in it, the bits that the
     * loop acts on, and the features that select VERW and CLAC. */
    address_list exit_work;
    address_list work_loops; /* those that hold one */
    address_list work_calls; /* the calls in those functions that lead to the loop, or decide to skip it */
    uint64_t work_bits;
    bool work_moves_machine;           /* one of those functions itself changes a GS base or CR3 */
    bool ignores_work_loop;            /* the profile's mask is all that counts */
    work_contract_list work_contracts; /* of those that are too large to enter from every entry */
    switch_list verw_switches, smap_switches;
    GHashTable *entry_code;   /* the symbols that hold the entries' own code */
    address_list entry_calls; /* what that code calls directly */
    contract_cache *contracts;
    heading_list waived; /* the waivers that have left gates out */
    const store_index *stores;
    const struct thunk_proof *thunks;
    entry_list entries;
    inference_list inferred;
    GHashTable *marks;           /* the waiver of each address that one names in `through` */
    GHashTable *edit_ends;       /* the edit_rule of each address that one names in `until` */
    GHashTable *feature_names;   /* the profile's, by number */
    GHashTable *feature_numbers; /* by their lines */
} check_target;

/* What one thread works with. */
typedef struct {
    arena *pool;
    code *text;
    solver *prover;
    GHashTable *callees, *effects, *censuses, *returning; /* what is known of each function, by address */
    const struct references *references;                  /* of check/infer, once they are needed */
} check_worker;

check_worker *worker_new(const check_target *target);
/* Takes over which functions return; or also what they do, for which `from` must outlive it. */
void worker_learn_returning(check_worker *worker, const check_worker *from);
void worker_learn_all(check_worker *worker, const check_worker *from);
void worker_free(check_worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(check_worker, worker_free)

typedef LIST(const image_symbol *) symbol_list;

/* The symbols of code that a pattern matches. */
symbol_list target_symbols(const check_target *target, const char *pattern);
/* The name of the function or label that holds the address, or NULL. */
const char *target_symbol(const check_target *target, uint64_t address);
/* "symbol+0x1a", owned by the arena. */
const char *target_locate(const check_target *target, arena *pool, uint64_t address);
/* The name of the exit at this address, which is filed under that instruction. */
const char *target_exit_name(const check_target *target, uint64_t address, exit_instruction filed);
/* Of a line under [features]. */
uint64_t target_feature_number(const check_target *target, const named_value *line);
/* The waiver that lets the whole exit at this address go unchecked, or NULL. */
const waiver *target_waiver_of_exit(const check_target *target, uint64_t address);

/* A system call returns a result in RAX, and need not keep the registers that it does not save. */
bool entry_is_call(const entry_point *entry);
/* As reports and profiles say it. */
choice entry_via(const entry_point *entry);
/* The IST that its gate takes; 0 for none, or if it has no gate. */
unsigned entry_ist(const entry_point *entry);
/* By SYSCALL or SYSENTER, from user mode. */
bool entry_is_fast(const entry_point *entry);
/* A run from it speaks of a few instructions, in any state and on any machine. */
bool entry_is_fragment(const entry_point *entry);
bool entry_matches(const entry_point *entry, word_list patterns);
