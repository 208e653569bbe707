/* The symbolic executor: runs a state down every path, merging where paths join, and logs what happens.
 *
 * It asks the solver only where a jump goes, and whether an index is bounded. Paths that cannot be taken may
 * therefore be in the log, and whoever reads it decides which matter. It knows nothing of frames or
 * obligations; an monitor does. */
#pragma once

#include "exec/flow/code.h"
#include "exec/memory/state.h"
#include "smt/solver/solver.h"

typedef enum {
    EVENT_STEP,   /* a branch: value[0] is whether it is taken. Otherwise ZF and CF, if it changed them */
    EVENT_LOAD,   /* the address and the value */
    EVENT_STORE,  /* likewise */
    EVENT_MSR,    /* a write: the index and the value */
    EVENT_FREED,  /* `snapshot` has values that no step computed: a time stamp, say, or a loop's invariant */
    EVENT_UNSEEN, /* once the sides have parted: value[0] goes to state that the model does not keep */
    EVENT_EXIT,   /* `snapshot` is the state that the exit instruction finds */
    EVENT_INCOMPLETE, /* a path that was not finished, and why */
    EVENT_NOTE,       /* the monitor's */
} event_kind;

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
} event;

typedef struct {
    uint64_t target; /* 0 if it is not known */
    bool is_tail;
} call_site;

typedef struct executor executor;

typedef struct {
    term (*switch_value)(void *context, const patch_switch *selector);
    /* Before each instruction. False ends the path. */
    bool (*arrive)(void *context, state *now);
    /* After each load and store. */
    void (*access)(void *context, state *now, const event *access, bool by_gs);
    /* These two see the state without the return address. `enters` tells on which paths the callee is
     * entered; `summarise` does to the others what the callee may, and returns false if it does not return.
     */
    term (*enters)(void *context, state *now, const call_site *call);
    bool (*summarise)(void *context, state *now, const call_site *call);
    /* After each instruction; `before` holds the CPU's registers as they were. */
    void (*stepped)(void *context, state *now, const term *before);
    void *context;
} monitor;

/* A callee that has been entered and has not returned. */
typedef struct entered_call {
    uint64_t target;
    term entry_rsp, return_address;
    const struct entered_call *caller;
    unsigned depth;
} entered_call;

struct executor {
    code *text;
    address_space *space;
    solver *prover;
    monitor monitor;
    uint64_t max_steps;
    bool guesses; /* go on past an instruction that is not modelled, forgetting its registers: never for a
                     proof */
    GArray *log;  /* of event, in an order that every path follows */

    bool stale; /* an indirect jump led somewhere new: the log is incomplete, so run again */

    const vertex *at;
    side side;
    const entered_call *calls;
    uint64_t steps;
    size_t serial;
};

/* Runs from `start` until every path has ended. */
void execute(executor *run, state *initial, uint64_t start);

/* Logs an event at the current instruction. The pointer is good until the next one. */
event *executor_log(executor *run, event_kind kind, term path);
void executor_incomplete(executor *run, term path, const char *format, ...) G_GNUC_PRINTF(3, 4);
