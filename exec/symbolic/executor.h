/* The symbolic executor: runs a state down every path, merging where paths join, and logs what happens.
 *
 * It asks the solver only where a jump goes, and whether an index is bounded. Paths that cannot be taken may
 * therefore be in the log, and whoever reads it decides which matter. It knows nothing of frames or
 * obligations; a monitor does. */
#pragma once

#include "exec/flow/code.h"
#include "exec/memory/state.h"
#include "smt/solver/solver.h"

typedef enum {
    EVENT_STEP,    /* a branch: whether it is taken, and IF. Otherwise ZF and CF, if it changed them */
    EVENT_LOAD,    /* the address and the value */
    EVENT_STORE,   /* likewise */
    EVENT_MSR,     /* a write: the index and the value */
    EVENT_CONTROL, /* a write of CR0 or CR4, if the run gets past it: its number and the value
                    */
    EVENT_FREED,   /* `snapshot` has values that no step computed: a time stamp, say, or a loop's invariant */
    EVENT_UNSEEN,  /* once the sides have parted: value[0] goes to state that the model does not keep */
    EVENT_END,     /* `code` is the end_reason */
    EVENT_NOTE,    /* the monitor's */
} event_kind;

/* Why a path is followed no further. Every path has exactly one, which check/proof/discharge.c verifies. */
typedef enum {
    END_INCOMPLETE, /* `text` says why. Nothing is proved unless the path cannot be taken */
    END_UNMODELLED, /* likewise, for an instruction that the model lacks; with a `snapshot` */
    END_EXIT,       /* `snapshot` is the state that the exit instruction finds */
    END_AT_CUT,     /* `snapshot` is the state at a cut point, from which another segment goes on */
    END_INFEASIBLE, /* the solver has shown that it cannot be taken */
    END_COVERED,    /* it goes round a loop again, in a state that the loop's invariant covers */
    END_TRAP,       /* at UD2 or INT3: the premise is `no-exceptions` */
    END_NO_RETURN,  /* in a callee that has no way back, or of which the profile says so */
    END_WAIVED,     /* at a label, or on a machine, that a waiver names */
    END_EXCLUDED,   /* a standing premise says that the event does not come there */
    END_AT_HANDLER, /* in a segment that goes no further */
    END_EDITED,     /* a callee edits the frame, and the segment speaks only of frames that none does */
} end_reason;

typedef struct {
    event_kind kind;
    const vertex *at;
    unsigned depth; /* of entered calls */
    bool in_loop;   /* stands for any later pass of a loop, so no exit's path need imply its own */
    side side;
    term path;
    term value[2];
    state *snapshot;
    const char *text;
    unsigned code;
    const void *detail; /* of a note */
} event;

typedef struct {
    uint64_t target; /* 0 if it is not known */
    bool is_tail;
    bool is_interrupt; /* it is no call: an interrupt may come before the first */
    bool departs; /* it is no call, but a jump or a return with which entry code may leave for a handler */
    term pointer; /* the target, of a call or an indirect jump; or NULL */
} call_site;

/* Each hook may end the path, or a part of it. */
typedef struct {
    term (*switch_value)(void *context, const patch_switch *selector);
    /* Before each instruction. */
    void (*arrive)(void *context, state *now);
    /* After each load and store. */
    void (*access)(void *context, state *now, const event *access, bool by_gs);
    /* These two see the state without the return address. `enters` tells on which paths the callee is
     * entered; `summarise` does to the others what the callee may. */
    term (*enters)(void *context, state *now, const call_site *call);
    void (*summarise)(void *context, state *now, const call_site *call);
    /* After each instruction; `before` holds the CPU's registers as they were. */
    void (*stepped)(void *context, state *now, const term *before);
    /* May be NULL. Gives the condition of a branch, or a new variable if both ways are to be open. A run that
     * has it is coarse, and widens its loops at once. */
    term (*decide)(void *context, term taken);
    /* Before a jump or a return is followed, outside any callee. */
    void (*jumps)(void *context, state *now, term target);
    /* May be NULL. Gives where the state goes on in place of running the instruction, which faults; or 0. */
    uint64_t (*faults)(void *context, state *now);
    void *context;
} monitor;

/* A callee that has been entered and has not returned. */
typedef struct entered_call {
    uint64_t target;
    term entry_rsp, return_address;
    bool has_frame; /* the state had a frame base when it was entered */
    const struct entered_call *caller;
    unsigned depth;
} entered_call;

typedef struct {
    code *text;
    address_space *space;
    solver *prover;
    monitor monitor;
    uint64_t max_steps;
    bool guesses; /* go on past an instruction that is not modelled, losing its results: never for a proof */
    bool passes_cr4; /* go on past a write of CR4, as if it changed nothing */
    LIST(event) log; /* in an order that every path follows */

    bool stale; /* an indirect jump led somewhere new: the log is incomplete, so run again */

    const vertex *at;
    side side;
    const entered_call *calls;
    uint64_t steps, unrolled;
    size_t serial;
} executor;

/* Logs an event at the current instruction. The pointer is good until the next one. */
event *executor_log(executor *run, event_kind kind, term path);
/* The only way to drop paths: takes those on which `when` holds, or all if it is NULL, out of the state and
 * logs why. `text` may be NULL. */
void path_end(executor *run, state *now, term when, end_reason reason, const char *text);
bool path_is_over(const state *now);

/* The call from the entry's own code that is running; or NULL. */
const entered_call *executor_first_call(const executor *run);

bool event_ends(const event *each, end_reason reason);
bool event_is_unfinished(const event *each);
/* Which limit the run has reached, in words for a report; or NULL. */
const char *executor_exhausted(const executor *run);
