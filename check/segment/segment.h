/* One symbolic run from one entry: the executor, an monitor that knows about frames and calls, and the log.
 */
#pragma once

#include "check/segment/target.h"
#include "exec/symbolic/executor.h"

typedef enum {
    SEGMENT_ANY_FRAME, /* summarised callees rewrite the frame */
    SEGMENT_UNTOUCHED, /* they leave it alone: for round-trip and fast-path */
    SEGMENT_PROBE,     /* from any state, only to see what is written to MSRs; it proves nothing */
} segment_mode;

typedef enum {
    GHOST_REFERENCE = CPU_COUNT, /* one for each field */
    GHOST_UNSEEN_WORK =
        CPU_COUNT + FIELD_COUNT, /* the work flags that may be set, for all that the code has seen */
    GHOST_CLEARED,               /* VERW has run, and only the five words were touched since */
    GHOST_FOREIGN_CR3,           /* CR3 is the entry's, or was loaded on the way out */
    GHOST_KERNEL_CR3,            /* CR3 at the last summarised call */
} ghost;

/* The codes of EVENT_NOTE. A hazard's path is when it happens. */
typedef enum {
    NOTE_SUMMARISED, /* `snapshot` is the state after the call, or after the frame was rewritten */
    NOTE_FRAME_READ,
    NOTE_WAIVED, /* a `through` label was passed */
    NOTE_SWAPPED_CR3,
    NOTE_TOUCHED, /* memory, after VERW */
    HAZARD_USER_STACK,
    HAZARD_USER_GS_OPEN,
    HAZARD_USER_CR3_OPEN,
    HAZARD_USER_GS_USED,
    HAZARD_FRAME_SPOILT, /* by an interrupt's own entry code; `text` says which field */
} note;

/* Where the frame's fields are, from its address, which is a state's frame base. */
typedef struct {
    bool known, inferred;
    field_set saved;
    int64_t offset[FIELD_COUNT];
    uint64_t size;
    field_set unsaved; /* the caller-saved registers that have no slot: no exit need give them back */
} frame_layout;

typedef struct {
    patch_switch selector;
    term value;
    const char *name;
    bool in_code; /* a patch site asked for it */
} feature;

/* The direct callees that are entered because the exit decision, or IF, rests on them: of ENTER_FOR_*, by
 * address. */
typedef GHashTable refinement;
enum { ENTER_FOR_DECISION = 1, ENTER_FOR_INTERRUPTS };

typedef struct {
    const check_target *target;
    check_worker *worker;
    const entry_point *entry;
    segment_mode mode;
    refinement *entered;
    GError *error; /* a fault in the profile; the rest then means nothing */

    arena *pool;
    term_store *store;
    address_space *space;
    executor explored;
    machine cpu;
    state *initial;
    frame user; /* as the entry found it: for SYSCALL, with RCX = RIP and R11 = RFLAGS */
    term user_gs, kernel_gs, stack;
    term facts;    /* the profile's assumptions, of the frame at the entry and of each reference */
    term isolated; /* the entry arrives on page tables that are the user's alone */
    term work_flags;
    uint64_t work_mask;
    frame_layout layout;
    int64_t result_slot; /* 1 + the offset of the slot that the exits load RAX from, if that was inferred */
    bool swaps_gs, summarised_any;
    bool met_editor; /* a path of TRIAL_UNTOUCHED ended at a callee that always edits the frame */

    GArray *refutations; /* see check/proof/discharge.c */
    GPtrArray *features;
    GHashTable *outputs;    /* for a variable that a summarised direct callee gave: the callee */
    GHashTable *treatments; /* for each callee's name: TREATED_* */
    GPtrArray *outgoing;    /* the addresses of the summarised callees that hold an exit */
    GPtrArray *borrowers;   /* and of those that may answer through a local of their caller */
    GPtrArray *premises;    /* the headings of the profile's sections that made a difference */
    uint64_t first_summarised, last_summarised; /* 0 for an indirect callee */
} segment;

enum { TREATED_SUMMARISED = 1, TREATED_ENTERED = 2 };

/* `entered` may be NULL. */
segment *segment_run(const check_target *target, check_worker *worker, const entry_point *entry,
                     segment_mode mode, refinement *entered);
void segment_free(segment *seg);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(segment, segment_free)

#define SEGMENT_EACH(each, seg)                                                                              \
    for (const event *(each) = segment_event(seg, 0); (each) < segment_event(seg, (seg)->explored.log->len); \
         (each)++)
const event *segment_event(const segment *seg, guint index);

term segment_variable(const segment *seg, unsigned width, const char *name, taint source);
term segment_word(const segment *seg, uint64_t value);
term segment_switch(segment *seg, const patch_switch *selector, bool in_code);
frame segment_reference(const state *now);
void segment_rely_on(segment *seg, const heading *head);
bool segment_applies(const segment *seg, word_list entries);
/* Adds to the facts that the profile's assumptions hold of this frame on these paths. */
void segment_assume(segment *seg, term path, const frame *fields);
/* As solver_decide, under the facts. */
answer segment_decide(const segment *seg, term condition);
/* When a value that paths have merged is the very term `wanted`. */
term segment_is(term value, term wanted);
