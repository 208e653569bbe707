/* The contract of a function that does the exit work, as its callers use it.
 *
 * It requires the frame in RDI, the kernel's GS base, CR3 and stack, and interrupts off. It ensures all of
 * that again but for the frame's contents and IF, and that some work flags were found clear. */
#pragma once

#include "check/proof/work_pointers.h"

typedef struct work_contract {
    entry_point start;
    const entry_result
        *proof; /* NULL if the function was not followed to its end, or does more than is allowed */
    frame_layout layout;
    uint64_t flags_clear; /* the bits of RFLAGS that the proof began without */
    work_sources sources; /* of its pointers, and of what it stores */
    bool leaves_interrupts_off;
    bool keeps_rip; /* its own code stores into no slot of the frame, and not even into that one */
    uint64_t sees;  /* these work flags are clear at its return, unless it was to be given one and was not */
} work_contract;

/* NULL if the function has none. That of a cut point only saves time, so it is not given with interrupts on.
 */
const work_contract *work_contract_of(const segment *seg, const state *now, uint64_t function);
/* With interrupts on, it is any callee's summary. A state that lacks more of what it requires is not
 * followed. */
void work_contract_apply(segment *seg, state *now, const work_contract *given);
