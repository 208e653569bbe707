/* A bounded interpreter for set-up code. It runs loops on their constants, goes both ways where a branch is
 * not decided, and merges the states where paths join. */
#pragma once

#include "check/infer/boot_step.h"
#include "exec/flow/code.h"

typedef struct {
    code *text;
    /* Each may be NULL. They hold addresses of code. */
    GHashTable *needed;  /* it leads to the tables, so a call of it is entered however long it takes */
    GHashTable *leaving; /* it leads to user mode */
    GHashTable *skipped; /* it is known to leave the tables alone */
    GHashTable *takers;  /* it takes the address of what is needed, so that a later call may go there */
    bool is_quick;       /* loops are cut short, which is enough to find where the tables are */
    uint64_t stack;      /* RSP at the start; 0 to have one made up */
    uint64_t last;       /* if not 0, the run ends after this call */
    unsigned budget;     /* of instructions, and likewise of terms; 0 for the default */
    bool ends_early;     /* the run ends once nothing that is needed lies ahead */
    bool is_patient;     /* each callee gets a long trial, since one may return the table's address */
    bool is_lean;        /* a callee that is given no table and no local gets only a short trial */
} boot_options;

/* Runs from `start` with unknown registers, and uses `state` up. The result stands for every state in which
 * the code returns, leaves for user mode or comes to rest; it is NULL if there is none. */
boot_state *boot_run(boot_state *state, uint64_t start, const boot_options *options, boot_log *log);
/* True for an address on a stack that was made up. */
bool boot_stack_holds(uint64_t address);
