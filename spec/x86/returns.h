/* The one model of SYSRET, SYSEXIT and IRETQ, run in ring 0 of long mode. Proof, prediction and replay use
 * it. */
#pragma once

#include "spec/x86/frame.h"
#include "spec/x86/gate.h"
#include "spec/x86/machine.h"
#include "spec/x86/rule.h"

typedef enum { EXIT_SYSRETQ, EXIT_SYSRETL, EXIT_SYSEXITQ, EXIT_SYSEXITL, EXIT_IRETQ } exit_instruction;

typedef struct {
    exit_instruction instruction;
    frame live;       /* the general registers and RFLAGS */
    frame popped;     /* IRETQ only: RIP, CS, RFLAGS, RSP and SS on the stack */
    term code, stack; /* IRETQ only: the descriptors that CS and SS select; 0 for one past the table's end */
    rule_set omitted; /* for tests of the tests: the model without these rules */
} return_input;

typedef struct {
    term faults;             /* truth: the instruction faults in ring 0 and changes nothing */
    term vector, error_code; /* 64 bits; 0 unless it faults */

    /* The rest is what the instruction loads, unless it faults. */
    frame state;             /* CS and SS are zero-extended selectors */
    term rip_mask, rsp_mask; /* the bits of those two words that the user can rely on */
    term long_mode;          /* truth: CS.L */
    term default_32;         /* truth: CS.D */
    term flat;               /* truth: 64-bit mode, or else CS and a 32-bit SS span 4 GiB from 0 */
    term stack_usable;       /* truth: the cached SS would serve 32-bit code */
    term traps_first;        /* truth: #DB before the first user instruction; otherwise TF traps after it */
    term fetch_faults;       /* truth: the first fetch raises #GP(0) in ring 3, after any such #DB */

    term decides[RULE_COUNT]; /* truths: this rule shapes the outcome; false for another instruction's */
} outcome;

outcome returns_run(const machine *cpu, const return_input *input);

/* The selectors that SYSRET or SYSEXIT is meant to load, with RPL 3, as 64-bit words. */
term returns_user_cs(const machine *cpu, exit_instruction instruction);
term returns_user_ss(const machine *cpu, exit_instruction instruction);

static inline bool exit_is_sysexit(exit_instruction instruction)
{
    return instruction == EXIT_SYSEXITQ || instruction == EXIT_SYSEXITL;
}

static inline bool exit_is_32_bit(exit_instruction instruction)
{
    return instruction == EXIT_SYSRETL || instruction == EXIT_SYSEXITL;
}
