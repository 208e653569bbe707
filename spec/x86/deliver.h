/* The one model of the ways into ring 0 in long mode: SYSCALL, SYSENTER, the gates of the IDT, and FRED.
 * Proof and replay use it, but no emulator has run FRED. */
#pragma once
#include "spec/x86/frame.h"
#include "spec/x86/gate.h"
#include "spec/x86/machine.h"
#include "spec/x86/rule.h"

typedef enum {
    BY_SYSCALL,   /* from 64-bit code */
    BY_SYSCALL32, /* from 32-bit code */
    BY_SYSENTER,
    BY_INT,      /* INT n, INT3 and INTO: the gate's DPL counts, and there is no error code */
    BY_HARDWARE, /* an exception, an NMI or an external interrupt */
    BY_FRED,     /* any event, once FRED is on. From user mode it also swaps the GS bases */
} event_source;

enum { FRED_KERNEL_ENTRY = 256 /* its distance from the entry for user mode, which begins a page */ };

typedef struct {
    event_source source;
    unsigned vector;
    gate through;
    term error_code; /* NULL if the event has none */
    bool from_user;
    term event_data; /* FRED: CR2, DR6 or the like */
    term fmask;      /* SYSCALL */
    term target;     /* LSTAR, CSTAR, SYSENTER_EIP or FRED_CONFIG */
    /* SYSENTER_ESP; the stack of FRED's new level, below any red zone; or the TSS's RSP0, then its ISTs. Only
     * the one that the event takes is read. */
    term stacks[1 + IST_COUNT];
    rule_set omitted; /* for tests of the tests: the model without these rules */
} entry_event;

typedef struct {
    term faults; /* truth: another event is raised in its place, and the rest means nothing */
    /* Of the first check that may fail. A #DF in place of a #DF stands for shutdown. */
    unsigned fault_vector;
    uint64_t fault_code;

    frame state;                      /* as the first instruction finds it */
    term pushed[IRET_WORD_COUNT + 3]; /* from RSP up */
    unsigned pushed_count;
    term traps_first; /* truth: a single-step #DB comes before the first instruction */

    rule_set rules; /* those that shaped it; on variables, those that may */
} delivery;

/* `interrupted` has the RIP and RFLAGS that are to be returned to. A gate is taken to name ring 0's 64-bit
 * code and a canonical address, and the stack to be mapped. */
delivery deliver(const machine *cpu, const frame *interrupted, const entry_event *event);
