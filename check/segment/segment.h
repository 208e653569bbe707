/* One symbolic run from an entry or a cut point: the executor, what is known of frames and calls, and the
 * log. */
#pragma once

#include "check/segment/target.h"
#include "exec/flow/scan.h"
#include "exec/symbolic/executor.h"

typedef enum {
    SEGMENT_ANY_FRAME,  /* summarised callees rewrite the frame */
    SEGMENT_UNTOUCHED,  /* they leave it alone: for round-trip and fast-path */
    SEGMENT_TO_HANDLER, /* it ends at the first handler, and only shows its frame */
    SEGMENT_PROBE,      /* from any state, only to see what is written to MSRs; it proves nothing */
} segment_mode;

/* The words of a state beyond the CPU's. The last three belong to one obligation each. */
typedef enum {
    GHOST_REFERENCE = CPU_COUNT,                /* one for each field */
    GHOST_KERNEL_CR3 = CPU_COUNT + FIELD_COUNT, /* CR3 at the last summarised call */
    GHOST_KERNEL_SELECTORS, /* a bit for each of DS, ES, FS and GS that holds one of ring 0 */
    GHOST_UNSEEN_WORK,      /* the work flags that may be set, for all that the code has seen */
    GHOST_CLEARED,          /* VERW has run, and only the five words were touched since */
    GHOST_FOREIGN_CR3,      /* CR3 is the entry's, or was loaded on the way out */
} ghost;

/* The codes of EVENT_NOTE. */
typedef enum {
    NOTE_SUMMARISED, /* `snapshot` is the state after the callee in `detail`, or after the frame was rewritten
                      */
    NOTE_HANDOVER,   /* `snapshot` is the state that entry code calls C with, and `detail` the handover */
    NOTE_MOMENT,   /* `snapshot` is the state before an instruction, where events are run inside entry code */
    NOTE_SWITCHED, /* for reports: `snapshot` is the state after GS, CR3, IF or RSP was loaded */
    NOTE_FRAME_READ,
    NOTE_AT_LOAD, /* the path has come to the load of the entry's `fault` */
    NOTE_WAIVED,  /* `detail` is the waiver whose `through` label was passed */
    NOTE_HAZARD,  /* `detail` is an obligation's hazard, and the path is when it happens */
    NOTE_BELIED,  /* the path does what a premise rules out; `text` says what */
} note;

/* The premises that no profile states, and that a report prints only if a run has used them. */
typedef enum {
    IMPLICIT_FRAME_BLOCK = 1,
    IMPLICIT_FLAT_GS = 2,
    IMPLICIT_RETURNED_FRAME = 4,
    IMPLICIT_NESTED_NMI = 8,
    IMPLICIT_GS_LOAD = 16,
    IMPLICIT_XSAVE = 32,
    IMPLICIT_ALIGNED_GS = 64,
    IMPLICIT_PUSHED_FRAME = 128,
    IMPLICIT_FIXUP = 256
} implicit_premise;

/* A slot that lies apart from the rest of its frame. */
typedef struct {
    term base; /* NULL for the frame's own */
    int64_t offset;
} outlier;

/* Where the frame's fields are, from its address, which is a state's frame base. The last offsets stand for
 * the outliers. */
typedef struct frame_layout {
    bool inferred;
    bool in_block; /* some of it is on no stack, but in a thread's or a CPU's block */
    field_set saved;
    int64_t offset[FIELD_COUNT];
    int64_t number; /* 1 + the offset of the slot for a system call's number, if it has one */
    uint64_t size;
    field_set unsaved; /* the caller-saved registers that have no slot: no exit need give them back */
    unsigned outlier_count;
    outlier outliers[FIELD_COUNT];
    int64_t result; /* 1 + the offset of the slot that the exits load RAX from, once they are known */
} frame_layout;

/* How a run-to-user function is taken to begin. Its frame is at root + offsets[0], or at the pointer there
 * plus offsets[1], and so on. */
typedef struct resumption {
    frame_layout layout;
    const char *saved_by; /* the entry whose layout that is */
    unsigned root;        /* a general register, CPU_GS_BASE, or CPU_COUNT for none */
    unsigned loads;
    uint64_t offsets[4];
    bool has_interrupts_off;
    bool may_follow_sti; /* a caller enables interrupts, so a window is no false alarm */
    bool is_guess;       /* it may be given something else than any frame, so it refutes nothing */
} resumption;

typedef struct {
    patch_switch selector;
    term value;
    const char *name;
    bool in_code; /* a patch site asked for it */
} feature;

/* One state at an exit, beside its reference. */
typedef struct {
    const event *at;
    return_pair leaving;
} exit_state;

/* The paths that end at one exit instruction. */
typedef struct {
    uint64_t address;
    exit_instruction instruction;
    LIST(exit_state) states;
    term taken; /* when any of them is reached */
} exit_paths;

/* A call that was summarised, and the variables that stand for what it left in the registers. */
typedef struct {
    uint64_t from, target; /* the target is 0 for an indirect one */
    const state *before;
    term_list outputs;
    term pointer; /* as in call_site */
} summary;

/* A word that was guessed to be of the frame although it is no register, and what a callee is taken to have
 * left there. */
typedef struct {
    term stored, left;
} rewritten_mark;

/* A call from entry code into C. */
typedef struct {
    uint64_t handler; /* its address, that of the pointer to it, or else that of the call */
    bool is_first;    /* it is given the frame as the entry made it */
    bool returns;
    field_set kept; /* the registers that outlast it */
} handover;

typedef struct segment segment;
typedef struct cut_point cut_point;

/* How to treat a call. Any plan is sound: the core refuses a summary that would be wrong of the callee. */
typedef struct {
    term entered;       /* the paths on which it is entered */
    bool is_entry_code; /* where it is entered it is no handler, and the entry's obligations wait for the next
                           call */
    bool edits_frame;   /* it may rewrite the frame although it is entered */
    bool is_late;    /* the exit needs it to leave interrupts off, which is worth reading all that it calls */
    bool is_hopeful; /* if that stays in doubt, the result is to be unknown and not refuted */
    bool returns_frame;  /* if it is summarised and given the frame: the premise `returned-frame` */
    const char *refusal; /* if set, why the path cannot go on */
} call_plan;

/* The heuristics, which only propose. */
typedef struct {
    call_plan (*plan_call)(void *context, segment *seg, state *now, const call_site *call);
    void *context;
    const cut_point *cut; /* or NULL */
} advisor;

/* A call that a work contract has stood in for. */
typedef struct {
    term path;
    address_list written; /* the offsets that its function stores at */
} contract_call;

struct segment {
    const check_target *target;
    check_worker *worker;
    const entry_point *entry;
    segment_mode mode;
    advisor advice;                            /* without one, every call is summarised */
    call_plan plan;                            /* for the current call */
    const struct work_contract *work_contract; /* that stands in for the current callee; or NULL */
    LIST(contract_call) contract_calls;
    term_list left_by_work; /* the variables for what such callees have left behind */
    GError *error;          /* a fault in the profile; the rest then means nothing */

    arena *pool;
    term_store *store;
    address_space *space;
    executor explored;
    machine cpu;
    state *initial;
    frame user; /* as the entry found it: for SYSCALL, with RCX = RIP and R11 = RFLAGS */
    term user_gs, kernel_gs, stack;
    uint64_t stack_size; /* of the aligned block that holds all of a CPU's stacks; or 0 */
    term facts;          /* the profile's assumptions, of the frame at the entry and of each reference */
    term certain; /* where this does not hold, a state may be one that the machine never has, and refutes
                     nothing */
    const char *uncertainty; /* why, if it is not for an interrupt inside entry code */
    term isolated; /* page-table isolation is on; from user mode, the entry arrives on tables that are the
                      user's alone */
    term fred;     /* FRED is on; NULL if that is not known */
    term pcids;    /* one bit: CR4.PCIDE */
    term work_flags;
    uint64_t work_mask, stated_work; /* all the work flags, and those that the profile names */
    term_list work_words;            /* the variables that were loaded from there with interrupts off */
    LIST(frame_layout *) layouts;    /* of the frames that its paths have adopted */
    bool swaps_gs;
    bool handlers_lack_gs;    /* one is called on the user's base, and none was seen to use GS */
    bool has_doubtful_callee; /* a late one, which was neither seen to leave interrupts off nor to enable them
                               */
    bool met_editor;          /* a path of an untouched segment came to a callee that edits the frame */

    LIST(exit_paths) exits;
    address_list exits_met;
    LIST(place)
    left_behind; /* the user's words that an interrupt was taken to overwrite, before any frame was adopted */
    address_list gs_loads;      /* those that it compares the saved RIP with */
    exit_paths at_cut;          /* only the events of its states, and `taken` */
    GHashTable *selectors_read; /* for a selector that was read from a register: when it is one of ring 0 */
    GHashTable *stack_tops;     /* once it has run: for a region, the stack that it is */
    LIST(feature) features;
    LIST(rewritten_mark) marks;
    LIST(summary) summaries;
    address_list entered,
        editors;           /* the callees that were entered, and those of them that may edit the frame */
    address_list handlers; /* those that are not entry code */
    address_list doubted;  /* the summarised callees that may or may not leave interrupts off */
    heading_list premises; /* the profile's sections that made a difference */
    unsigned implicit;     /* likewise, of implicit_premise */
    heading_list claims;   /* the sections that were proved of some callee */
    jump_list enablers;    /* from a late callee to the instruction in it that may enable interrupts */
    address_list unread;   /* the sites inside late callees that are taken to leave interrupts off, sorted */
};

void segment_free(segment *seg);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(segment, segment_free)

#define SEGMENT_EACH(each, seg) EACH(each, (seg)->explored.log)

/* Logs a note for the state's paths on which `when` holds; all if it is NULL. Gives NULL if there are none.
 */
event *segment_note(segment *seg, const state *now, note which, term when);
bool event_is_note(const event *each, note which);
/* When a note of this kind and detail is logged. */
term segment_noted(const segment *seg, note which, const void *detail);

term segment_variable(const segment *seg, unsigned width, const char *name, taint source);
term segment_word(const segment *seg, uint64_t value);
term segment_truth(const segment *seg, bool value);
term segment_switch(segment *seg, const patch_switch *selector, bool in_code);
frame segment_reference(const state *now);
void segment_rely_on(segment *seg, const heading *head);
bool segment_applies(const segment *seg, word_list entries);
/* The origins of what the user may choose. A kernel that does not swap GS keeps that base from it:
 * `no-swapgs`. */
taint segment_users_taints(const segment *seg);
/* The same, for a premise. After a cut point, what seems the kernel's may have come from anywhere before it.
 */
taint segment_doubtful_taints(const segment *seg);
/* When the user has a say in where a pointer points. */
term segment_from_user(segment *seg, term pointer);
void segment_assume(segment *seg, term fact);

/* As solver_decide, under the facts. */
answer segment_decide(const segment *seg, term condition);
/* When a value that paths have merged is the very term `wanted`. */
term segment_is(term value, term wanted);
/* True if the state plainly has the kernel's GS base, CR3 and stack. */
bool segment_is_ordinary(segment *seg, const state *now);
