/* The one model of the ways into ring 0 in long mode: SYSCALL, SYSENTER and the gates of the IDT. Proof and
 * replay use it. */
#pragma once
#include "spec/x86/frame.h"
#include "spec/x86/gate.h"
#include "spec/x86/machine.h"

typedef enum {
    BY_SYSCALL,   /* from 64-bit code */
    BY_SYSCALL32, /* from 32-bit code */
    BY_SYSENTER,
    BY_INT,      /* INT n, INT3 and INTO: the gate's DPL counts, and there is no error code */
    BY_HARDWARE, /* an exception, an NMI or an external interrupt */
} event_source;

typedef struct {
    event_source source;
    unsigned vector;
    gate through;
    term error_code; /* NULL if the event has none */
    bool from_user;
    term fmask;  /* SYSCALL */
    term target; /* LSTAR, CSTAR or SYSENTER_EIP */
    /* SYSENTER_ESP; or the TSS's RSP0, then its ISTs. Only the one that the event takes is read. */
    term stacks[1 + IST_COUNT];
} entry_event;

typedef struct {
    term faults; /* truth: another event is raised in its place, and the rest means nothing */
    unsigned fault_vector;
    uint64_t fault_code;

    frame state;                      /* as the first instruction finds it */
    term pushed[IRET_WORD_COUNT + 1]; /* from RSP up */
    unsigned pushed_count;
} delivery;

/* `interrupted` has the RIP and RFLAGS that are to be returned to. */
delivery deliver(const machine *cpu, const frame *interrupted, const entry_event *event);
