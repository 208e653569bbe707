/* The obligations, declared once for the proofs, the reports and `explain`. */
#pragma once

#include <stdbool.h>

typedef enum {
    OBLIGATION_EQUIVALENCE,
    OBLIGATION_SINGLE_STEP,
    OBLIGATION_NO_KERNEL_FAULT,
    OBLIGATION_FAST_PATH,
    OBLIGATION_ROUND_TRIP,
    OBLIGATION_NO_LEAK,
    OBLIGATION_USER_GS,
    OBLIGATION_NO_IRQ_WINDOW,
    OBLIGATION_NO_PENDING_WORK,
    OBLIGATION_USER_CR3,
    OBLIGATION_BUFFERS_CLEARED,
    OBLIGATION_ENTRY_STATE,
    OBLIGATION_ENTRY_FRAME,
    OBLIGATION_NMI_SAFE,
    OBLIGATION_IRET_FAULT,
    OBLIGATION_COUNT
} obligation;

/* The first are owed at each exit, the next two by each entry, and the last two by the gates of some vectors.
 */
#define EXIT_OBLIGATION_COUNT OBLIGATION_ENTRY_STATE
#define FIRST_GATE_OBLIGATION OBLIGATION_NMI_SAFE

const char *obligation_id(obligation which);
bool obligation_parse(const char *id, obligation *which);
const char *obligation_claim(obligation which); /* one sentence */
