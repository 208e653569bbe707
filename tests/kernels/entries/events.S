/* A sound kernel with gates for NMI and for IRETQ's faults. A test replaces its parts by -D. */
#include "../../history/events.inc"

#ifndef NMI
#define NMI leave_ist; save_event; handle_by_gs_base
#endif
#ifndef GATES
#define GATES gate 2, nmi, ist=1
#endif
#ifndef ELSEWHERE
#define ELSEWHERE
#endif

    system_call_and_returns

nmi:
    NMI

#ifndef NO_FAULTS
fault:
    save_event 1
    handle_by_gs_base
#endif

    ELSEWHERE

    .type set_up_gates, @function
set_up_gates:
    GATES
#ifndef NO_FAULTS
    gate 11, fault
    gate 12, fault
    gate 13, fault
#endif
    load_tables

#ifdef NO_SYSCALL
    .text
dispatch:
    jmp *cpu + 16(%rip)
#else
    kernel
#endif
    .lcomm other_stack, 8192
